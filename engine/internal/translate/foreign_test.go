package translate_test

import (
	"testing"

	"github.com/citibike-tui/citibike-tui/engine/internal/drivers"
	"github.com/citibike-tui/citibike-tui/engine/internal/drivers/materialized"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

const (
	fares = `DROP SCHEMA ny_citibike CASCADE;
		CREATE TABLE public.fares (id integer PRIMARY KEY, parent integer, price numeric(8, 2), paid boolean, day date, at timestamptz, note text);
		INSERT INTO public.fares VALUES (1, 2, 1.50, true, '2024-03-10', '2024-03-10 07:00:00.5+00', 'é'),
			(2, 3, 2.00, false, '2024-03-11', '2024-03-11 23:30+00', 'old'), (3, 1, 9.99, true, '2024-03-12', '2024-03-12 01:00+00', 'gone')`
	changeFares = "UPDATE public.fares SET price = 4.25, note = 'new' WHERE id = 2; DELETE FROM public.fares WHERE id = 3"
)

func (p *paths) agreeOnFares(t *testing.T) {
	for _, sql := range []string{
		"SELECT * FROM fares",
		"SELECT paid, day + 1, extract(hour FROM at), count(*), avg(price), min(note) FROM fares GROUP BY 1, 2, 3",
		"SELECT a.id, b.id, b.price, b.at FROM fares a LEFT JOIN fares b ON b.id = a.parent",
		"SELECT count(*) FROM fares a JOIN fares b ON b.id = a.parent WHERE 10 / a.price > 1 AND 6 / b.parent > 1",
	} {
		p.agree(t, sql, true)
	}
}

// PeerDB writes a deleted row as its key and zeros, in a table whose FINAL keeps it.
func TestPeerDBTablesShowOnlyLiveRows(t *testing.T) {
	bed := testbed.Fresh(t)
	bed.Exec(t, fares+";"+changeFares)
	bed.ExecCH(t, `CREATE TABLE ny_citibike.fares (id Int32, parent Int32, price Decimal(76, 38), paid Bool, day Date32,
		at DateTime64(6, 'Asia/Tokyo'), note String, _peerdb_synced_at DateTime64(9), _peerdb_is_deleted Int8, _peerdb_version Int64)
		ENGINE = ReplacingMergeTree(_peerdb_version) ORDER BY id`)
	bed.ExecCH(t, "SYSTEM STOP MERGES ny_citibike.fares")
	bed.ExecCH(t, `INSERT INTO ny_citibike.fares VALUES (1, 2, 1.5, true, '2024-03-10', '2024-03-10 16:00:00.5', 'é', 0, 0, 0),
		(2, 3, 2, false, '2024-03-11', '2024-03-12 08:30:00', 'old', 0, 0, 0), (3, 1, 9.99, true, '2024-03-12', '2024-03-12 10:00:00', 'gone', 0, 0, 0)`)
	bed.ExecCH(t, `INSERT INTO ny_citibike.fares VALUES (2, 3, 4.25, false, '2024-03-11', '2024-03-12 08:30:00', 'new', 0, 0, 1),
		(3, 0, 0, false, 0, 0, '', 0, 1, 1)`)
	names, err := mirror.ParseTables([]string{"public.fares"})
	testbed.Must(t, err)
	copies, err := drivers.Watched{Servers: bed.Servers, Tables: names}.Copies(t.Context())
	testbed.Must(t, err)
	bridged(t, bed, copies).agreeOnFares(t)
}

func TestMaterializedPostgreSQLTablesShowOnlyLiveRows(t *testing.T) {
	bed := testbed.Fresh(t)
	bed.Exec(t, fares)
	names, err := mirror.ParseTables([]string{"public.fares"})
	testbed.Must(t, err)
	driver := &materialized.Driver{Servers: bed.Servers, Tables: names, Changed: func() {}}
	_, stop := bed.Lead(t, driver.Route())
	testbed.Must(t, driver.Wait(t.Context()))
	bed.Exec(t, changeFares)
	testbed.Must(t, driver.Wait(t.Context()))
	copies, err := driver.Copies(t.Context())
	testbed.Must(t, err)
	stop()
	bridged(t, bed, copies).agreeOnFares(t)
}
