package guard

import (
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
	"github.com/belay/belay/internal/platform/i18n"
)

const (
	lossVolumes  i18n.Text = "delete volumes, with the databases and files in them"
	saferVolumes i18n.Text = "leave the volumes out, or back them up and ask the user"
	saferCluster i18n.Text = "look first with get or --dry-run, restart with kubectl rollout restart, or ask the user"

	// everyContainer stands for an unfiltered list of containers, on its way to rm.
	everyContainer = shell.Unknown + "(all)"
)

var containersFamily = family{
	name: "containers",
	rules: []rule{
		{programs: "docker podman nerdctl finch docker-compose podman-compose", judge: containerCommand},
		{programs: "kubectl oc k microk8s k3s kubecolor", words: "delete|drain|replace|apply|delete-project",
			judge: clusterCommand},
		{programs: "helm helmfile skaffold", judge: removeRelease},
		{programs: "kind k3d minikube colima limactl multipass", words: "delete",
			loss: "delete a local cluster or machine with its volumes", safer: "stop it instead, or ask the user"},
		{programs: "kubeadm talosctl", words: "reset", loss: "wipe this node's part of the cluster", safer: "ask the user"},
		{programs: "vagrant", words: "destroy", loss: "delete the virtual machine with its disks", safer: "vagrant halt"},
		{programs: "argocd velero", words: "app|backup delete", loss: "delete a deployed application or its backup",
			safer: "ask the user"},
		{programs: "flux istioctl", words: "uninstall", loss: "remove a cluster's controllers and their resources",
			safer: "ask the user"},
	},
	stops: []string{
		"docker volume rm data", "docker volume prune -f", "docker --context prod volume remove data",
		"podman volume rm -a", "podman system reset",
		"docker system prune --volumes", "docker compose down -v", "docker compose -f a.yml -p shop down --volumes",
		"docker-compose down -v --rmi all",
		"docker compose rm -fsv", "docker rm -f $(docker ps -aq)", "docker ps -aq | xargs docker rm -f", "podman rm -af",
		"docker stack rm shop",
		"docker container rm $(docker container ls -aq)", "kubectl delete ns prod", "kubectl -n prod delete pvc data-0",
		"kubectl delete pods --all",
		"kubectl delete deploy/web", "kubectl delete -f k8s/", "kubectl delete -k overlays/prod",
		"kubectl delete pod,statefulset -l app=db",
		"kubectl delete pod/a secret/b", "kubectl drain node-1", "kubectl replace --force -f db.yaml",
		"oc delete project shop", "helm -n prod delete db",
		"helmfile destroy", "kind delete cluster", "minikube delete --all", "vagrant destroy -f",
		"ssh prod docker compose down -v",
		"kubectl delete ns prod --dry-run=none",
	},
	passes: []string{
		"docker volume ls", "docker volume inspect rm", "docker volume create data", "docker compose down",
		"docker compose down --remove-orphans",
		"docker compose run -v a:/b web down", "docker rm -f web", "docker rm -fv web", "docker rmi app",
		"docker image prune -f", "docker builder prune -af",
		"docker system prune -f", "docker container prune -f", "docker stop $(docker ps -q)",
		"docker rm $(docker ps -aq -f status=exited)",
		"docker run --rm app echo volume rm", "docker compose logs down", "docker compose rm -f web",
		"docker network rm shop", "kubectl delete pod web-1",
		"kubectl -n prod delete job/migrate", "kubectl delete pod a b --grace-period 0", "kubectl delete pod -l app=web",
		"kubectl get ns delete",
		"kubectl delete ns prod --dry-run=client", "kubectl auth can-i delete ns", "kubectl apply -f k8s/",
		"kubectl exec web -- echo delete ns",
		"helm list -A", "helm upgrade --install db ./db", "helm plugin uninstall diff", "helm repo remove old",
		"kind get clusters", "minikube stop",
	},
}

func containerCommand(c *call) {
	const global = "-H -f -p -c -l --host --context --config --log-level --file --project-name --profile --env-file " +
		"--project-directory --namespace"
	_, rest := c.Split(global)
	group := "container"
	if strings.HasSuffix(c.Name, "-compose") {
		group = "compose"
	} else if len(rest) > 0 && shell.Among(rest[0], "compose container volume system stack machine") {
		group = rest[0]
		_, rest = c.With(rest[1:]).Split(global)
	}
	if len(rest) == 0 {
		return
	}
	options := c.With(rest[1:])
	switch group + " " + rest[0] {
	case "volume rm", "volume remove", "volume prune", "system reset", "machine rm", "machine reset":
		c.ask(lossVolumes, "back them up and ask the user, or use a volume with a new name")
	case "compose down", "compose rm", "system prune":
		if options.Has("-v --volumes") {
			c.ask(lossVolumes, saferVolumes)
		}
	case "stack rm", "stack down", "stack remove":
		c.ask(say("take down every service in the stack"), "update it with docker stack deploy, or ask the user")
	case "container ps", "container ls", "container list":
		if !options.Has("-f --filter -l --latest -n") {
			c.Out = everyContainer + "\n"
		}
	case "container rm", "container remove":
		if options.Has("-a --all") || slices.Contains(rest, everyContainer) {
			c.ask(say("remove every container on the machine, other projects' too, with the files in them"),
				"remove the containers that are meant, by name")
		}
	}
}

func clusterCommand(c *call) {
	words := c.Operands("-n -l -f -k -o -s --namespace --context --kubeconfig --cluster --user --server --as --token " +
		"--selector --field-selector --filename --kustomize --output --grace-period --timeout")
	if len(words) > 0 && words[0] == "kubectl" {
		words = words[1:]
	}
	switch {
	case len(words) == 0:
	case words[0] == "drain":
		c.ask(say("evict every pod from the node"), "kubectl cordon, or ask the user")
	case words[0] == "replace" && c.Has("--force"), words[0] == "apply" && c.Has("--prune"), words[0] == "delete-project":
		c.ask(say("delete live resources in the cluster, maybe with their data"), saferCluster)
	case words[0] == "delete" && (c.Has("--all -A --all-namespaces") || !onlyPods(words[1:])):
		c.ask(say("delete live resources in the cluster, maybe with their data"), saferCluster)
	}
}

// onlyPods reports whether kubectl's operands name only pods, jobs and events,
// which a controller or a rerun creates again.
func onlyPods(operands []string) bool {
	for i, operand := range operands {
		kinds, _, named := strings.Cut(strings.ToLower(operand), "/")
		for kind := range strings.SplitSeq(kinds, ",") {
			if (i == 0 || named) && !shell.Among(kind, "po pod pods job jobs job.batch jobs.batch event events") {
				return false
			}
		}
	}
	return len(operands) > 0
}

func removeRelease(c *call) {
	_, rest := c.Split("-n -e -f -l --namespace --kube-context --kubeconfig --environment --file --selector")
	if len(rest) > 0 && shell.Among(rest[0], "uninstall delete del un destroy") {
		c.ask(say("remove a release from the cluster, maybe with its volumes"),
			"helm upgrade or helm rollback, or ask the user")
	}
}
