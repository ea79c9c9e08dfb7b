package mirror

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/convert"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/wal"
)

var errUndescribed = errors.New("the replication stream sent a change before it described the table")

// applyChange uses up two versions whether or not anything takes the change,
// so that versions depend on the stream alone.
func (s *session) applyChange(ctx context.Context, message []byte) error {
	c := &s.change
	if err := c.Parse(message); err != nil {
		return err
	}
	bindings, err := s.bindings(ctx, c.Relation)
	if err != nil {
		return err
	}
	s.version += 2
	for i := range bindings {
		if b := &bindings[i]; s.takes(b) {
			s.applyRow(b, c)
			s.count(len(message) + 8*len(b.places))
		}
	}
	if s.pending < batchBytes {
		return nil
	}
	err = s.send(ctx)
	s.urgent = true // the rest of a large transaction has waited long enough by its commit
	return err
}

func (s *session) takes(b *binding) bool {
	if b.Stale != "" || s.tx.FinalLSN < b.From {
		return false
	}
	if b.misfit != "" {
		s.abandon(b.target, b.misfit)
	}
	return b.misfit == ""
}

func (s *session) applyRow(b *binding, c *wal.Change) {
	if len(c.New) == 0 || len(c.Old) > 0 && b.keyChanged(c) {
		b.appendDeletion(c.Old, s.version-1)
	}
	if len(c.New) == 0 {
		return
	}
	block := b.rows()
	for i, column := range block.Columns {
		field := &b.fields[i]
		if b.places[i] < 0 {
			column.AppendResult(b.Missing[field.Name])
			continue
		}
		value := c.New[b.places[i]]
		if value.Form == wal.Unchanged && len(c.Old) > 0 && (c.OldIsWhole || b.key[i]) {
			value = c.Old[b.places[i]]
		}
		switch {
		case value.Form == wal.Unchanged:
			b.NeedsIdentity = true
			s.abandon(b.target, "an update did not send the stored value of column "+field.Name)
			return
		case value.Form == wal.Null && !field.Type.Nullable:
			s.abandon(b.target, "column "+field.Name+" may now be NULL")
			return
		}
		appendValue(column, value)
	}
	block.Stamp(s.version, false)
}

func (b *binding) keyChanged(c *wal.Change) bool {
	for i, place := range b.places {
		if b.key[i] && c.New[place].Form != wal.Unchanged && !bytes.Equal(c.Old[place].Data, c.New[place].Data) {
			return true
		}
	}
	return false
}

// appendDeletion writes the key alone.
func (b *binding) appendDeletion(old []wal.Value, version uint64) {
	block := b.rows()
	for i, column := range block.Columns {
		if b.key[i] {
			appendValue(column, old[b.places[i]])
		} else {
			column.AppendNull()
		}
	}
	block.Stamp(version, true)
}

func appendValue(column *convert.Column, value wal.Value) {
	switch value.Form {
	case wal.Binary:
		column.Append(value.Data)
	case wal.Text: // a type with no binary form
		column.AppendText(value.Data)
	default:
		column.AppendNull()
	}
}

// truncate empties the copies of whole tables. ClickHouse cannot tell which rows came from one partition.
func (s *session) truncate(ctx context.Context, oids []uint32) error {
	s.version += 2
	for _, oid := range oids {
		bindings, err := s.bindings(ctx, oid)
		if err != nil {
			return err
		}
		for i := range bindings {
			b := &bindings[i]
			switch {
			case !s.takes(b) || b.truncateBelow == s.version:
			case slices.ContainsFunc(b.Source.Leaves, func(l source.Leaf) bool { return !slices.Contains(oids, l.OID) }):
				s.abandon(b.target, "a partition was truncated")
			default:
				b.block, b.truncateBelow = nil, s.version
				s.count(1)
			}
		}
	}
	return nil
}
