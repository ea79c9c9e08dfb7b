package source

import "slices"

// Drift is how a table has changed since it was last described.
type Drift struct {
	// Rebuild says why only a fresh copy can follow. The other fields are then empty.
	Rebuild string
	// Added are new columns, whose value in older rows is known.
	Added []Column
	// Table is the description to keep from now on.
	Table *Table
}

// Follow compares the description that a copy rests on with the present one.
func Follow(was, now *Table) Drift {
	for _, reason := range []func(was, now *Table) string{identityDrift, columnDrift, leafDrift, rewriteDrift} {
		if why := reason(was, now); why != "" {
			return Drift{Rebuild: why}
		}
	}
	kept := *now
	kept.Columns = slices.Clone(now.Columns)
	for i, c := range was.Columns {
		kept.Columns[i].PG = c.PG // after SET NOT NULL, the copy's Nullable column still serves
	}
	return Drift{Added: now.Columns[len(was.Columns):], Table: &kept}
}

func identityDrift(was, now *Table) string {
	switch {
	case was.OID != now.OID:
		return "the table was replaced"
	case was.Membership != now.Membership:
		return "the table left the publication"
	case !slices.Equal(was.Key, now.Key):
		return "its key changed"
	}
	return ""
}

func columnDrift(was, now *Table) string {
	for i, old := range was.Columns {
		if i >= len(now.Columns) || now.Columns[i].Number != old.Number {
			return "column " + old.Name + " was dropped"
		}
		switch c := now.Columns[i]; {
		case c.Name != old.Name:
			return "column " + old.Name + " was renamed"
		case c.TypeOID != old.TypeOID || c.Modifier != old.Modifier:
			return "column " + old.Name + " became " + c.TypeName
		case old.PG.NotNull && !c.PG.NotNull:
			return "column " + old.Name + " may now be NULL"
		case slices.ContainsFunc(old.Labels, func(l string) bool { return !slices.Contains(c.Labels, l) }):
			return "a label of column " + old.Name + " was renamed"
		}
	}
	for _, c := range now.Columns[len(was.Columns):] {
		if c.Number <= was.LastColumn || c.PG.Dimensions > 0 {
			return "column " + c.Name + " was added"
		}
	}
	return ""
}

func leavesByOID(t *Table) map[uint32]Leaf {
	leaves := make(map[uint32]Leaf, len(t.Leaves))
	for _, l := range t.Leaves {
		leaves[l.OID] = l
	}
	return leaves
}

func leafDrift(was, now *Table) string {
	before, after := leavesByOID(was), leavesByOID(now)
	for _, old := range was.Leaves {
		if l, ok := after[old.OID]; !ok || l.Link != old.Link {
			return "partition " + old.Name + " was detached or dropped"
		}
	}
	for _, l := range now.Leaves {
		if _, known := before[l.OID]; !known && !l.Born {
			return "partition " + l.Name + " was attached"
		}
	}
	return ""
}

// Rewritten reports whether any rows are in another file than they were.
func Rewritten(was, now *Table) bool {
	before := leavesByOID(was)
	return slices.ContainsFunc(now.Leaves, func(l Leaf) bool { return before[l.OID].File != l.File })
}

// rewriteDrift finds an ALTER that computed new values, such as a volatile
// default or USING. TRUNCATE and VACUUM FULL change files too, but no column.
func rewriteDrift(was, now *Table) string {
	if !Rewritten(was, now) {
		return ""
	}
	for i, c := range now.Columns {
		if i >= len(was.Columns) || c.Revision != was.Columns[i].Revision {
			return "column " + c.Name + " was altered, and the rows rewritten"
		}
	}
	return ""
}
