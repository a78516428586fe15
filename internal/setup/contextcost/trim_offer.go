package contextcost

import (
	"errors"
	"os"
	"time"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/platform/disk"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project"
)

const (
	week = 7 * day
	// minSaving is how many bytes of every session trims must save to be worth a line.
	minSaving = 1000
	// offersFolder holds the lines that wait to be shown. A trim or a snooze deletes them all.
	offersFolder = "offers"
	// fileOffered has the time of the last offer in any project, since most trims concern all.
	fileOffered = "trims-offered"
)

func surveyMark(place project.Place) string { return place.Home.Path("surveyed", place.Worktree()) }

func offerFile(place project.Place) string { return place.Home.Path(offersFolder, place.Worktree()) }

// SurveyDue reports whether a week has passed since the last Survey of this
// worktree and the last offer, and if so starts the next week. The first week
// starts with the first call.
func SurveyDue(place project.Place) (bool, error) {
	mark := surveyMark(place)
	if _, err := os.Stat(mark); err != nil {
		return false, setMark(mark, true)
	}
	if disk.ChangedWithin(mark, week) || disk.ChangedWithin(place.Home.Path(fileOffered), week) {
		return false, nil
	}
	return true, disk.WritePrivate(mark, nil)
}

// Survey looks again at what a host loads in a worktree, and leaves a line for
// TakeOffer if trims that are not snoozed would save enough. It may read a
// month of transcripts, so a hook runs it in a process of its own.
func Survey(place project.Place, h host.Host) error {
	measured, root := []host.Host{h}, place.Repo.Root
	_, wayErr := GiveWay(place, measured)
	for _, other := range hosts.Installed() { // a skill may be linked from the other host
		if other.Name() != h.Name() {
			measured = append(measured, other)
		}
	}
	trims, err := Propose(place.Home, Measure(measured, root, root), time.Now())
	count, saves := 0, 0
	for _, t := range trims {
		if !t.Snoozed {
			count, saves = count+1, saves+t.Saves
		}
	}
	if err != nil || saves < minSaving {
		return errors.Join(wayErr, err, setMark(offerFile(place), false))
	}
	line := i18n.F("%s would take %.1f KB off each session. To choose: belay doctor --trim; "+
		"to hear no more for 90 days: belay doctor --snooze", i18n.Count(count, "%d reversible trim"), float64(saves)/1000)
	return errors.Join(wayErr, disk.WritePrivate(offerFile(place), []byte(line)))
}

// TakeOffer returns the line that Survey left, once; it is empty if there is none.
func TakeOffer(place project.Place) (string, error) {
	path, offered := offerFile(place), place.Home.Path(fileOffered)
	line, err := disk.ReadOptional(path)
	if line == nil {
		return "", err
	}
	fresh := disk.ChangedWithin(path, week) && !disk.ChangedWithin(offered, week)
	if taken := os.Remove(path) == nil; !taken || !fresh {
		return "", nil
	}
	return string(line), disk.WritePrivate(offered, nil)
}
