package proc

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// parentOf returns 0 if pid is gone or hidden.
func parentOf(pid int) int { return int(processEntry(pid).ParentProcessID) }

// describe gives only the program's name: the rest is in the process's memory.
func describe(pid int) Ancestor {
	entry := processEntry(pid)
	if entry.ProcessID == 0 {
		return Ancestor{}
	}
	return Ancestor{Args: []string{windows.UTF16ToString(entry.ExeFile[:])}}
}

func processEntry(pid int) windows.ProcessEntry32 {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	if err != nil {
		return windows.ProcessEntry32{}
	}
	defer func() { _ = windows.CloseHandle(snapshot) }()
	entry := windows.ProcessEntry32{Size: uint32(unsafe.Sizeof(windows.ProcessEntry32{}))}
	for err = windows.Process32First(snapshot, &entry); err == nil; err = windows.Process32Next(snapshot, &entry) {
		if int(entry.ProcessID) == pid {
			return entry
		}
	}
	return windows.ProcessEntry32{}
}
