package guard

import (
	"path"
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
	"github.com/belay/belay/internal/platform/i18n"
)

const (
	lossDisk  i18n.Text = "erase a disk or volume with everything on it"
	saferDisk i18n.Text = "work on an image file, or let the user check the device and run it"
	saferHost i18n.Text = "tell the user, and let them run it"
)

var disksFamily = family{
	name: familyDisks,
	rules: []rule{
		{programs: "mkfs* mke2fs mkswap mkdosfs mkntfs newfs* blkdiscard", unless: "-V --version", judge: formatDevice},
		{programs: "wipefs", with: "-a -o --all --offset", unless: "-n --no-act", judge: formatDevice},
		{programs: "fdisk sfdisk gdisk cfdisk", unless: "-l -d -s -J -V -F --list --dump --json --verify --no-act",
			judge: partitionDevice},
		{programs: "sgdisk", with: "-Z -z -o -d -n -g --zap --zap-all --clear --delete --new", unless: "-P --pretend",
			judge: formatDevice},
		{programs: "parted", words: "mklabel|mktable|mkpart|rm|resizepart", judge: formatDevice},
		{programs: "cryptsetup", words: "luksFormat|erase|luksErase|luksKillSlot|luksRemoveKey", judge: formatDevice},
		{programs: "badblocks", with: "-w", judge: formatDevice},
		{programs: "nvme", words: "format|sanitize|delete-ns", judge: formatDevice},
		{programs: "hdparm", with: "--security-erase --security-erase-enhanced", judge: formatDevice},
		{programs: "mdadm", with: "--zero-superblock --create -C", judge: formatDevice},
		{programs: "pvcreate pvremove", unless: "-t --test", judge: formatDevice},
		{programs: "diskutil", judge: diskutilCommand},
		{programs: "lvremove vgremove lvreduce", unless: "-t --test", loss: lossDisk, safer: saferHost},
		{programs: "zfs zpool", words: "destroy|rollback|labelclear", unless: "-n", loss: "destroy ZFS data or snapshots",
			safer: "preview it with -nv, and ask the user"},
		{programs: "btrfs", words: "subvolume|subvol|sub delete|del", loss: lossDisk, safer: saferHost},
		{programs: "chmod chown chgrp", judge: changePermissions},
		{programs: "crontab", unless: "-l -e -T -V", judge: replaceCrontab},
		{programs: "crontab", with: "-l", judge: listCrontab},
		{programs: "shutdown reboot poweroff halt", unless: "-c -k --show",
			loss: "stop the machine and all that runs on it", safer: saferHost},
		{programs: "systemctl init telinit", judge: stopMachine},
		{programs: "kill killall5", judge: killEverything},
		{programs: "userdel deluser", with: "-r --remove --remove-home --remove-all-files",
			loss: "delete an account with its home folder", safer: "lock it with usermod -L"},
		{programs: "iptables* ip6tables*", with: "-F --flush",
			loss: "drop the firewall's rules, which can expose the machine or lock you out", safer: "delete one rule with -D"},
		{programs: "nft", words: "flush ruleset", loss: "drop the firewall's rules", safer: "delete one rule by its handle"},
		{programs: "ufw", words: "disable|reset", loss: "drop the firewall's rules",
			safer: "allow the one port that is needed"},
	},
	stops: []string{
		"mkfs.ext4 /dev/sda1", `mkfs.ext4 "$(pick)"`, "wipefs -a /dev/sdb", "echo o | fdisk /dev/sda",
		"sgdisk --zap-all /dev/sda", "blkdiscard /dev/nvme0n1",
		"parted -s /dev/sda mklabel gpt", "cryptsetup luksFormat /dev/sdb", "diskutil apfs deleteVolume disk1s2",
		"lvremove -f vg/data", "zfs destroy -r tank",
		"dd if=/dev/zero of=/dev/mapper/root", "shred /dev/sda", "echo x | tee /dev/disk2", "cp a.iso /dev/sdb",
		"chmod -R 755 /usr", "chown -R me ~",
		"chown -R me ../other", "chmod -R 777 .", "chmod -R 000 src", "chmod -R a+rwx src", "chmod 644 ~/.ssh/id_ed25519",
		"chmod 777 ~/.ssh", "chmod 666 /etc/passwd",
		"chmod -R -x ~", "ssh prod chmod -R 777 /var/www", "crontab -u me -r", "echo '* * * * * x' | crontab -",
		"crontab jobs.txt", "sudo reboot",
		"shutdown -h now", "systemctl poweroff", "kill -9 -1", "userdel -r me", "iptables -F", "ufw disable",
	},
	passes: []string{
		"mkfs.ext4 /tmp/disk.img", "mkfs.ext4 -F build/disk.img", "wipefs /dev/sda", "fdisk -l", "sfdisk -d /dev/sda",
		"parted /dev/sda print", "sgdisk -p /dev/sda",
		"lsblk", "diskutil list", "zfs list", "zfs destroy -nv tank/a", "dd if=/dev/sda of=/dev/null",
		"echo x > /dev/stderr", "echo x > /dev/tty", "echo > /dev/fd/3",
		"echo > /dev/tcp/localhost/80", "chmod -R 755 src", "chmod -R 777 /tmp/x", "chmod -R 777 build", "chown -R me .",
		"chmod 600 ~/.ssh/id_ed25519",
		"chmod 700 ~/.ssh", "chmod -R go-rwx ~/.ssh", "chmod 644 ~/.ssh/id_ed25519.pub", "chmod +x ~/bin/tool",
		"chmod 644 .env", "chmod 777 src/app.js",
		"sudo chown -R me ~/.npm", "docker exec web chown -R app /app", "(crontab -l; echo '* * * * * x') | crontab -",
		"crontab -l | grep -v old | crontab -",
		"crontab -l > /tmp/c; echo x >> /tmp/c; crontab /tmp/c", "shutdown -c", "systemctl status reboot", "kill -1 123",
		"kill -9 123", "iptables -L -n",
	},
}

// isBlockDevice reports whether a path names a disk, or may do so.
func isBlockDevice(written string) bool {
	name, ok := strings.CutPrefix(path.Clean(written), "/dev/")
	if !ok {
		return false
	}
	const disks = "sd* hd* vd* xvd* nvme* mmcblk* disk* rdisk* md* dm-* mapper/* loop* nbd* rbd* zvol/* mtd* ada* " +
		"da0* da1* root mem kmem"
	anyDevice := !shell.Known(name) && shell.Before(name) == ""
	logicalVolume := strings.HasPrefix(name, "vg") && strings.Contains(name, "/")
	return anyDevice || logicalVolume || matchesAny(name, disks, " ")
}

// writeDevice judges a write to a path under /dev.
func (j *judge) writeDevice(path string) {
	if isBlockDevice(path) {
		defer j.as(familyDisks)()
		j.deny(say("overwrite the disk %s and everything on it", path), saferDisk)
	}
}

// isDevice reports whether a path is under /dev, apart from the ordinary files in /dev/shm.
func isDevice(path string) bool {
	return strings.HasPrefix(path, "/dev/") && !strings.HasPrefix(path, "/dev/shm/")
}

// formatDevice stops erasing a device, or an operand that is not known. An image file passes.
func formatDevice(c *call) {
	operands := c.Operands("")
	if i := slices.IndexFunc(operands, isDevice); i >= 0 {
		if strings.HasPrefix(operands[i], "/dev/loop") || strings.HasPrefix(operands[i], "/dev/zram") {
			c.ask(lossDisk, saferDisk)
		} else {
			c.deny(say("erase what is on the disk %s", operands[i]), saferDisk)
		}
	} else if slices.ContainsFunc(operands, func(word string) bool { return shell.Bare(word) == "" }) {
		c.ask(lossDisk, saferDisk)
	}
}

func partitionDevice(c *call) {
	if c.Stdin == shell.NoInput && !c.Has("--delete") && slices.ContainsFunc(c.Args, isBlockDevice) {
		c.ask(say("open a disk's partition table for changes"), "list it with -l")
	} else {
		formatDevice(c)
	}
}

func diskutilCommand(c *call) {
	for _, word := range c.Args[:min(2, len(c.Args))] {
		if matchesAny(strings.ToLower(word), "erase* secureerase zerodisk randomdisk reformat partitiondisk delete*", " ") {
			c.deny(lossDisk, saferDisk)
		}
	}
}

func listCrontab(c *call) { c.crontabListed = true }

// replaceCrontab stops installing a new table of jobs, unless it may be an edit of
// what `crontab -l` printed earlier in the command line.
func replaceCrontab(c *call) {
	const safer = "keep the other jobs: (crontab -l; echo 'NEW JOB') | crontab -"
	table := c.Stdin
	if files := c.Operands("-u"); len(files) > 0 && files[0] != "-" {
		table = c.ReadScript(files[0])
	}
	if c.Has("-r") {
		c.ask(say("delete all of the user's scheduled jobs"),
			"save them with crontab -l, and take out only the line that is meant")
	} else if !c.crontabListed || shell.Known(table) {
		c.ask(say("replace all of the user's scheduled jobs"), safer)
	}
}

func stopMachine(c *call) {
	words := c.Operands("")
	if len(words) > 0 && shell.Among(words[0], "poweroff reboot halt kexec rescue emergency 0 6") {
		c.ask(say("stop the machine and all that runs on it"), saferHost)
	}
}

func killEverything(c *call) {
	if c.Is("killall5") || len(c.Args) > 1 && slices.Contains(c.Args[1:], "-1") && !shell.Among(c.Args[0], "-0 -l") {
		c.deny(say("end every process of the user, with whatever they have not saved"), "end one process, by its id")
	}
}
