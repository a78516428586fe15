package guard

var disksFamily = family{name: "disks"}

// writeDevice judges a write to a path under /dev.
func (j *judge) writeDevice(path, content string) {}
