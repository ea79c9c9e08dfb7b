package pane

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

var slots = spec{
	title: "Replication slots",
	probe: func(s status.Status) probe { return probeOf(s.Slots) },
	warns: []string{status.WarnRetainedWAL, status.WarnSlotLost},
	draw:  drawSlots,
	figure: func(s status.Status) (most float64) {
		for _, slot := range s.Slots.Value.Slots {
			most = max(most, float64(slot.RetainedBytes))
		}
		return most
	},
	charted: "Most WAL retained by a slot",
	unit:    text.Bytes[float64],
	meaning: "A slot makes Postgres keep write-ahead log until its reader has confirmed it. Retained WAL is what the disk must hold for the slot; " +
		"unconfirmed WAL is what the reader has yet to take. A slot with no reader keeps everything, from every database, until the disk is full " +
		"or max_slot_wal_keep_size is reached. There the slot is lost, and its tables must be copied again.",
	remedy: func(k ui.Kit) string {
		return "If the mirror's slot is inactive, select the mirror route and " + k.Keys.Press(keymap.ToggleRoute) + ": it drains. If the slot is lost, " +
			k.Keys.Press(keymap.Resync) + " to resync. If the mirror is no longer wanted, pausing is not enough: " + k.Keys.Press(keymap.ShowTeardown) +
			" for the teardown, which drops the slot. Someone else's slot can be dropped there too, by name."
	},
}

func drawSlots(s scene) []string {
	all := slices.Clone(s.Slots.Value.Slots)
	if len(all) == 0 {
		return []string{s.Dim("No slot, so no WAL is held back.")}
	}
	slices.SortStableFunc(all, func(a, b status.Slot) int { return cmp.Compare(b.RetainedBytes, a.RetainedBytes) })
	unconfirmed := "  unconfirmed "
	if s.width < 40 {
		unconfirmed = "  unconf. "
	}
	var lines []string
	for i, slot := range all {
		whose, spark := "", ""
		if !slot.Ours {
			whose = s.Dim(" (not ours)")
		}
		if i == 0 {
			spark = s.spark(s.width - 26)
		}
		lines = append(lines,
			text.Spread(s.Bold(text.Clean(slot.Name))+whose, activity(s, slot), s.width),
			s.Dim("retained ")+text.Bytes(slot.RetainedBytes)+s.Dim(unconfirmed)+text.Bytes(slot.UnconfirmedBytes),
			text.Spread(walStatus(s, slot)+"  "+Growth(slot), spark, s.width),
			outlook(s, slot))
	}
	return lines
}

func activity(s scene, slot status.Slot) string {
	if slot.Active {
		return s.Good("● active")
	}
	if slot.InactiveSince.IsZero() {
		return s.Warn("■ inactive")
	}
	return s.Warn("■ inactive " + text.Span(s.At.Sub(slot.InactiveSince)))
}

func walStatus(s scene, slot status.Slot) string {
	state := text.Clean(slot.WALStatus)
	switch state {
	case "lost":
		return s.Mark(ui.Failure, state)
	case "unreserved":
		return s.Mark(ui.Warning, state)
	}
	return state
}

// Growth writes how fast the WAL that a slot retains is changing.
func Growth(slot status.Slot) string {
	const noticeable = 1000
	switch perMinute := slot.BytesPerSecond * 60; {
	case perMinute >= noticeable:
		return "+" + text.Bytes(perMinute) + "/min"
	case perMinute <= -noticeable:
		return "draining"
	}
	return "steady"
}

func outlook(s scene, slot status.Slot) string {
	// A slot that is being read rises and falls all the time, so its trend says nothing until it holds this share.
	const notable = 0.05
	used := float64(slot.RetainedBytes) / float64(max(slot.LimitBytes, 1))
	switch {
	case slot.WALStatus == "lost":
		return s.Bad("its WAL is gone; it cannot go on")
	case slot.LimitBytes == 0:
		return s.Warn("no limit: it can fill the disk")
	case slot.SecondsToLimit > 0 && (!slot.Active || used > notable):
		return s.Warn(text.Bytes(slot.LimitBytes) + " limit in about " + span(slot.SecondsToLimit))
	}
	return s.Dim(fmt.Sprintf("%.1f%% of its %s limit", 100*used, text.Bytes(slot.LimitBytes)))
}
