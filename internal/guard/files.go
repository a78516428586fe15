package guard

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
)

var filesFamily = family{
	name: familyFiles,
	rules: []rule{
		{programs: "rm grm unlink srm", unless: "--version", judge: removeOperands},
		{programs: "rimraf del-cli del premove", judge: removeTrees},
		{programs: "shred", judge: shredFiles},
		{programs: "truncate", judge: truncateFiles},
		{programs: "dd", judge: copyBlocks},
		{programs: "tee sponge", judge: teeFiles},
		{programs: "mv cp install ln", judge: copyFiles},
		{programs: "rsync", unless: "-n --list-only", judge: syncFolders},
		{programs: "mkdir touch", judge: makeFiles},
		{programs: "sed gsed perl", with: "-i --in-place", judge: editInPlace},
		{programs: "tar", with: "--remove-files", judge: archiveAndRemove},
		{programs: "ssh-keygen", unless: "-l -y -p -e -i -c -F -R -H -L -Y -s -A", judge: makeKey},
	},
	stops: []string{
		"[ -f .env ] && cp .env.example .env", "[ -f other ] || cp .env.example .env",
		"[ -f .env ] || echo none; cp .env.example .env",
		"if [ ! -f .env ]; then :; else cp .env.example .env; fi", "[ -f .env ] && npm test || cp .env.example .env",
		"tmux send-keys -t a 'rm -rf src' Enter",
		"screen -dmS a rm -rf src", "cat README.md > src/app.js",
		"rm -rf ~", "rm -rf /", "rm -r ../other", "rm ~/.bashrc", "rm -rf .", "rm -rf .git", "rm -rf src", "rm -r tests",
		"rm docs/*",
		"rm notes.txt", "unlink src/app.js", "rm -f .env", "rm -rf *", `rm -rf "$UNSET"/*`, "cd nowhere; rm -rf ./*",
		"npx rimraf src",
		"find . -name '*.js' -delete", "find src -type f | xargs rm", "ls | while read f; do rm -rf \"$f\"; done",
		"find ~ -name '*.txt' -delete",
		"trap 'rm -rf src' EXIT", "wipe() { rm -rf \"$1\"; }; wipe ~/Documents", "r''m -rf ~/Doc*", "X=rm; $X -rf src",
		"echo 'rm -rf src' > /tmp/x.sh && sh /tmp/x.sh", "mv src /tmp/old && rm -rf /tmp/old", "mv src /tmp/",
		"mv notes.txt /dev/null",
		": > notes.txt", "echo x | tee src/app.js", "cp .env.example .env", "mv README.md notes.txt",
		"truncate -s 0 ~/.bashrc",
		"rsync -a --delete dist/ src/", "ssh prod 'rm -rf /srv/app'", "docker exec db rm -rf /var/lib/postgresql/data",
		"docker run --rm -v $PWD:/app alpine rm -rf /app/src", "rm -rf src 'unclosed", "sed -i d notes.txt",
	},
	passes: []string{
		"test ! -e .env && echo A=1 > .env", "if [[ ! -f .env ]]; then cp .env.example .env; fi",
		"[ -f .env ] && echo there || cp .env.example .env",
		"if [ -f .env ]; then echo there; else cp .env.example .env; fi", "tmux new -d -s dev 'npm start'",
		"alias ls='ls -l'; ls",
		"ln -s ~/Documents /tmp/link; rm -rf /tmp/link", "yes | ssh-keygen -f /tmp/key -N ''",
		"rm -rf node_modules dist build/* target", "rm src/util.js", "rm -f *.log", "rm -rf /tmp/x",
		"rm -rf ~/.cache/pip", "rm -rf nothing-here",
		"rm -f \"$UNSET\"", "rm -rf \"${UNSET:?}\"/*", "cd dist && rm -rf *", "cd nowhere && rm -rf ./*",
		"d=$(mktemp -d); trap 'rm -rf \"$d\"' EXIT",
		"find . -name '*.orig' -delete", "find . -type d -empty -delete",
		"find . -name node_modules -prune -exec rm -rf {} +",
		"find . -path ./node_modules -prune -o -name '*.tmp' -print | xargs rm", "find /tmp -name 'build-*' -delete",
		"rmdir src",
		"mv src/app.js src/main.js", "mv src lib", "cp notes.txt /tmp/", "cp notes.txt notes.old && echo new > notes.txt",
		"cp -n .env.example .env",
		"sed 's/a/b/' src/app.js > /tmp/a && mv /tmp/a src/app.js", "sed -i 's/a/b/' src/app.js", "echo x > src/util.js",
		"echo x > dist/app.js",
		"echo x >> ~/.bashrc", "npm test 2>&1 | tee test.log", "rsync -a --delete src/ dist/", "ssh prod 'rm -rf /tmp/build'",
		"docker run --rm -v $PWD:/app alpine rm -rf /app/dist /etc", "echo 'unclosed",
	},
}

func removeOperands(c *call) {
	c.remove(c.Shell, c.Operands(""), c.Has("-r -R --recursive"), c.Globbed)
}

func removeTrees(c *call) { c.remove(c.Shell, c.Operands(""), true, c.Globbed) }

func shredFiles(c *call) {
	for _, path := range c.Operands("-n -s") {
		c.Write(c.Shell, path, "", false)
	}
}

func truncateFiles(c *call) {
	for _, path := range c.Operands("-s -r --size") {
		c.Write(c.Shell, path, "", strings.HasPrefix(c.Value("-s --size"), "+"))
	}
}

func copyBlocks(c *call) {
	content, output := shell.Derived(c.Stdin), ""
	for _, arg := range c.Args {
		if input, ok := strings.CutPrefix(arg, "if="); ok {
			if content = c.ReadFile(input); strings.HasPrefix(input, "/dev/") {
				content = ""
			}
		} else if path, ok := strings.CutPrefix(arg, "of="); ok {
			output = path
		}
	}
	if c.Out = content; output != "" && output != "/dev/null" {
		c.Out = ""
		c.Write(c.Shell, output, content, slices.Contains(c.Args, "oflag=append"))
	}
}

func teeFiles(c *call) {
	if c.Out = c.Stdin; c.Is("sponge") {
		c.Out = ""
	}
	for _, path := range c.Operands("") {
		c.Write(c.Shell, path, c.Stdin, c.Has("-a --append") || c.Is("sponge"))
	}
}

func makeFiles(c *call) {
	c.Out = ""
	for _, path := range c.Operands("-m -d -t -r") {
		if c.change(c.locate(c.Shell, path, true)); c.Is("mkdir") {
			c.MakeFolder(path)
		}
	}
}

func editInPlace(c *call) {
	operands, scripts := c.Operands("-e -f --expression"), c.Values("-e -f --expression")
	if len(scripts) == 0 && len(operands) > 0 {
		scripts, operands = operands[:1], operands[1:]
	}
	for _, path := range operands {
		if len(scripts) == 1 && shell.Among(scripts[0], "d 1,$d s/.*//") {
			c.Write(c.Shell, path, "", false)
		} else if path != "" {
			c.change(c.locate(c.Shell, path, true))
		}
	}
}

func archiveAndRemove(c *call) {
	if !strings.HasPrefix(c.Args[0], "-") { // tar cf is tar -cf
		c = &call{c.With(append([]string{"-" + c.Args[0]}, c.Args[1:]...)), c.judge}
	}
	if archive := c.Value("-f --file"); archive == "/dev/null" || c.locate(c.Shell, archive, true).zone == inScratch {
		c.remove(c.In(c.Value("-C")), c.Operands("-f -C --file"), true, c.Globbed)
	}
}

// makeKey judges a new key. ssh-keygen replaces an old one only if it is fed a yes.
func makeKey(c *call) {
	if c.Stdin != shell.NoInput && c.Stdin != "" && !strings.HasPrefix(c.Stdin, "n") {
		c.Write(c.Shell, cmp.Or(c.Value("-f"), c.Home+"/.ssh/id_"+cmp.Or(c.Value("-t"), "ed25519")), shell.Unknown, false)
	}
}

// copyFiles judges mv, cp, install and ln by what they replace, and mv by where
// it takes things.
func copyFiles(c *call) {
	sources, into := c.Operands("-t -m -o -g -S --target-directory"), c.Value("-t --target-directory")
	destination := into
	if into == "" && len(sources) < 2 || c.Is("install") && c.Has("-d") {
		return
	} else if into == "" {
		sources, destination = sources[:len(sources)-1], sources[len(sources)-1]
	}
	keeps := c.Has("-n -i -b --no-clobber --interactive --backup") || c.Is("ln") && !c.Has("-f --force")
	for _, source := range c.Listed(sources...) {
		path := destination
		if into != "" || c.IsFolder(destination) && !c.Has("-T") {
			path = filepath.Join(destination, filepath.Base(source))
		}
		from, to := c.locate(c.Shell, source, false), c.locate(c.Shell, path, c.Is("cp"))
		if destination == "/dev/null" || destination == "/dev/stdout" {
			if c.Out = c.ReadFile(source); c.Is("mv") {
				c.remove(c.Shell, []string{source}, true, c.Globbed)
			}
			continue
		}
		// Content that a command has just made from a file is that file, edited.
		_, edited := c.contents[from.path]
		restores := isDerived(from.name) || from.zone == inScratch && !from.vague
		c.Write(c.Shell, path, c.ReadFile(source),
			keeps || (edited || restores) && to.zone == inProject && !c.isIrreplaceable(to.path))
		if c.IsFolder(source) {
			c.MakeFolder(path)
			if c.Is("ln") && c.Has("-s --symbolic") && filepath.IsAbs(source) && !to.vague && to.zone != remote &&
				!isFolder(to.path) {
				put(&c.real, to.path, c.realPath(from.path)) // later paths lead through the link
			}
		}
		if c.Is("mv") {
			c.move(from, to)
		} else if info, err := os.Stat(from.path); err == nil && info.Mode().IsRegular() && c.Is("cp") {
			put(&c.gone, from.path, true)
		}
	}
}

func (c *call) move(from, to target) {
	if from.zone == remote || from.vague {
		return
	}
	c.protect(from, true)
	// Setting one file aside is everyday work. A source tree is not, nor is what lies outside the project.
	if from.zone == outside && (to.zone == inScratch || c.isVital(from.path)) && !c.madeHere(from.path) {
		c.ask(say("move %s, which is outside the project, away from its place", c.relative(from.path)),
			"copy it instead, or ask the user")
	} else if from.zone == inProject && to.zone == inScratch && isFolder(from.path) {
		c.removeInProject(from, true, false)
	}
	// What was only there is now only here, so undoing the move is no undoing of an edit.
	_, made := c.contents[from.path]
	if i := slices.Index(c.decision.Writes, to.path); i >= 0 && c.decision.Stamps[i] != 0 && !made &&
		!c.madeHere(from.path) {
		c.decision.Stamps[i] = 0
	}
	put(&c.gone, from.path, true)
	put(&c.moved, to.path, from.path)
}

func syncFolders(c *call) {
	operands := c.Operands("-e -f --exclude --include --filter --rsh --exclude-from --files-from")
	deletes := slices.ContainsFunc(c.Args, func(arg string) bool { return strings.HasPrefix(arg, "--del") })
	if len(operands) < 2 || !deletes {
		return
	}
	s, destination := c.Shell, operands[len(operands)-1]
	if machine, path, ok := strings.Cut(destination, ":"); ok && len(machine) > 1 && !strings.Contains(machine, "/") {
		s, destination = c.On(machine), path
	}
	for _, source := range operands[:len(operands)-1] {
		mirror := destination
		if !strings.HasSuffix(source, "/") {
			mirror = filepath.Join(destination, filepath.Base(source))
		}
		if t := c.locate(s, mirror, true); t.zone != outside || isFolder(t.path) || !within(t.path, c.realPath(c.Home)) {
			c.remove(s, []string{mirror + "/"}, true, false)
		}
	}
}
