package shell

import (
	"cmp"
	"slices"
	"strings"
)

// remote follows a command that runs on another machine or in a container, and
// reports whether the call starts one.
func (c *Call) remote() bool {
	switch c.Name {
	case "ssh":
		_, rest := c.Split("-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w")
		if len(rest) == 0 {
			return false
		}
		options := c.With(c.Args[:len(c.Args)-len(rest)])
		if options.Has("-N -G -T -O") && len(rest) == 1 && c.Stdin == NoInput {
			return false // a tunnel or a test of the connection, which runs no command
		}
		_, command := c.With(rest[1:]).Split("-i -l -o -p")
		if len(command) == 0 {
			c.start(c.On(rest[0]), []string{"sh"})
		} else {
			c.Out = c.On(rest[0]).Run(strings.Join(command, " "), c.Stdin)
		}
	case "kubectl", "oc":
		i := slices.Index(c.Args, "--")
		if i < 0 || !slices.Contains(c.Args[:i], "exec") {
			return false
		}
		c.start(c.On(Pod), c.Args[i+1:])
	case "docker", "podman", "nerdctl", "docker-compose":
		return c.container()
	default:
		return false
	}
	return true
}

func (c *Call) container() bool {
	const global = "-H -f -p -c --host --context --file --project-name --profile --env-file --project-directory"
	const valued = "-e -u -w -v -p -m -h -l --env --env-file --user --workdir --volume --mount --name --network --net " +
		"--publish --entrypoint --platform --memory --cpus --label --hostname --add-host --gpus --device --cap-add " +
		"--restart --pull --index --shm-size --tmpfs --security-opt"
	_, rest := c.Split(global)
	compose := c.Is("docker-compose")
	if len(rest) > 0 && Among(rest[0], "compose container") {
		compose = rest[0] == "compose"
		_, rest = c.With(rest[1:]).Split(global)
	}
	if len(rest) == 0 || !Among(rest[0], "exec run") {
		return false
	}
	options, command := c.With(rest[1:]).Split(valued)
	if len(command) < 2 {
		return false
	}
	inner := c.On(Container + command[0])
	inner.Dir = cmp.Or(options.Value("-w --workdir"), inner.Dir)
	if rest[0] == "run" && !compose {
		inner.Mounts = c.mounts(options)
	}
	command = command[1:]
	if entrypoint := options.Value("--entrypoint"); entrypoint != "" {
		command = append([]string{entrypoint}, command...)
	}
	c.start(inner, command)
	return true
}

func (c *Call) mounts(options *Call) map[string]string {
	mounts := map[string]string{}
	add := func(source, target string, readOnly bool) {
		if target == "" || readOnly {
			return
		}
		mounts[target] = Unknown
		if c.Remote == "" && strings.ContainsAny(source, "/.") {
			mounts[target] = c.Abs(source)
		}
	}
	for _, volume := range options.Values("-v --volume") {
		parts := append(strings.Split(volume, ":"), "", "")
		add(parts[0], parts[1], parts[2] == "ro")
	}
	for _, mount := range options.Values("--mount") {
		fields := map[string]string{}
		for field := range strings.SplitSeq(mount, ",") {
			key, value, _ := strings.Cut(field, "=")
			fields[key] = cmp.Or(value, "true")
		}
		add(cmp.Or(fields["source"], fields["src"]), cmp.Or(fields["target"], fields["dst"], fields["destination"]),
			fields["readonly"] == "true")
	}
	return mounts
}

// In a pod, Shell.Remote is Pod. In a container it is Container followed by the container's name.
const (
	Pod       = "a pod"
	Container = "the container "
)
