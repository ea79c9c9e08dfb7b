package source

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

var (
	readPublicationSQL = db.PG("mirror/publication.sql#read")
	createSQL          = db.RenderPG(db.PG("mirror/publication.sql#create"), db.Publication)
	completeSQL        = db.RenderPG(db.PG("mirror/publication.sql#complete"), db.Publication)
	generatedSQL       = db.RenderPG(db.PG("mirror/publication.sql#generated"), db.Publication)
	addSQL             = db.PG("mirror/publication.sql#add")
	removeSQL          = db.PG("mirror/publication.sql#remove")
	identitySQL        = db.PG("mirror/publication.sql#identity")
	impatientSQL       = db.PG("mirror/publication.sql#impatient")

	// DropPublicationSQL deletes the publication, if there is one.
	DropPublicationSQL = db.RenderPG(db.PG("mirror/publication.sql#drop"), db.Publication)
)

// Publication is the mirror's publication. OID is 0 when there is none.
type Publication struct {
	OID uint32
	// Complete is true when it publishes every change in the way that the mirror reads them.
	Complete bool
	// withholdsGenerated is false before Postgres 18, which has no such choice.
	withholdsGenerated bool
}

// ReadPublication looks the publication up.
func ReadPublication(ctx context.Context, pg *pgxpool.Pool) (p Publication, err error) {
	err = pg.QueryRow(ctx, readPublicationSQL, db.Publication).Scan(&p.OID, &p.Complete, &p.withholdsGenerated)
	if errors.Is(err, pgx.ErrNoRows) {
		err = nil
	}
	return p, err
}

// EnsurePublication creates or completes the publication.
func EnsurePublication(ctx context.Context, pg *pgxpool.Pool) (Publication, error) {
	p, err := ReadPublication(ctx, pg)
	if err == nil && !p.Complete {
		statement := completeSQL
		if p.OID == 0 {
			statement = createSQL
		}
		if _, err := pg.Exec(ctx, statement); err != nil {
			return p, fmt.Errorf("%s: %w", statement, err)
		}
		p, err = ReadPublication(ctx, pg)
	}
	if err != nil || !p.withholdsGenerated {
		return p, err
	}
	// Under someone else's publication, tables with generated columns stay [Table.Uncovered].
	if _, err := pg.Exec(ctx, generatedSQL); db.Classify(err) != db.Denied {
		return p, err
	}
	return p, nil
}

// IdentityStatements returns what must run before every update tells enough of
// its old row: the key, and any value that is stored out of line.
func (t *Table) IdentityStatements() []string {
	var statements []string
	for _, l := range t.Leaves {
		if !t.Uncovered && !l.Full && (l.CanToast || !l.SendsKey) {
			statements = append(statements, db.RenderPG(identitySQL, l))
		}
	}
	return statements
}

// IdentityAdvice tells the user what to run where the mirror may not.
func (t *Table) IdentityAdvice() string {
	return "As the table's owner, run: " + strings.Join(t.IdentityStatements(), "; ")
}

// SetIdentity runs the [Table.IdentityStatements].
func (t *Table) SetIdentity(ctx context.Context, pg *pgxpool.Pool) error {
	for _, statement := range t.IdentityStatements() {
		if err := alter(ctx, pg, statement); err != nil {
			return err
		}
	}
	return nil
}

// Publish adds the table to the publication, unless it is there.
func (t *Table) Publish(ctx context.Context, pg *pgxpool.Pool) error {
	for _, l := range t.Leaves {
		if !l.Full && !l.SendsKey {
			return fmt.Errorf("%s does not log its key with updates and deletes. %s", t, t.IdentityAdvice())
		}
	}
	if t.Membership != 0 {
		return nil
	}
	return alter(ctx, pg, t.membershipSQL(addSQL))
}

// Unpublish takes the table out of the publication.
func (t *Table) Unpublish(ctx context.Context, pg *pgxpool.Pool) error {
	return alter(ctx, pg, t.membershipSQL(removeSQL))
}

func (t *Table) membershipSQL(template string) string {
	return db.RenderPG(template, struct{ Publication, Schema, Name string }{db.Publication, t.Schema, t.Name})
}

func alter(ctx context.Context, pg *pgxpool.Pool, statement string) error {
	// The statements of one message share a transaction.
	if _, err := pg.Exec(ctx, impatientSQL+";"+statement); err != nil {
		return fmt.Errorf("%s: %w", statement, err)
	}
	return nil
}
