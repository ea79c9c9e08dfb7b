// Package gbfs finds and serves feeds in the General Bikeshare Feed Specification.
//
// ClickHouse fetches and parses the station files itself, so this package only has to come up with
// two addresses. For a published feed, [Discover] reads them from its gbfs.json. A [Recording] and
// the [Demo] have no address of their own, so a [Server] gives them one on loopback, and they take
// the same path through ClickHouse as a live feed.
package gbfs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
)

const (
	fetchTimeout = 20 * time.Second
	// maxIndexBytes bounds gbfs.json and system_information.json. Real ones have a few kilobytes.
	maxIndexBytes = 4 << 20
)

// Files are the addresses that route 1 pulls.
type Files struct {
	Stations string
	Status   string
	// Zone is the system's IANA time zone, or empty if the feed does not give one.
	Zone string
}

type listing struct {
	Name string `json:"name"`
	URL  string `json:"url"`
}

// Discover reads the gbfs.json at address. It goes by the file's shape and not by its version
// number: 3.0 lists the feeds directly, and 1.x and 2.x list them once for each language.
func Discover(ctx context.Context, address string) (Files, error) {
	base, err := webURL(nil, address)
	if err != nil {
		return Files{}, fmt.Errorf("feed: %w. Give the address of a gbfs.json", err)
	}
	var index struct {
		Data map[string]json.RawMessage `json:"data"`
	}
	if err := fetchJSON(ctx, base, &index); err != nil {
		return Files{}, fmt.Errorf("feed: cannot read %s: %w. Check the address in feed.source and the network, or try --feed demo", Redact(address), err)
	}
	listed := stationFeeds(index.Data)
	if listed == nil {
		return Files{}, fmt.Errorf("feed: %s does not list both station_information and station_status. Give the gbfs.json of a system that has stations", Redact(address))
	}
	stations, stationsErr := webURL(base, listed["station_information"])
	status, statusErr := webURL(base, listed["station_status"])
	if err := errors.Join(stationsErr, statusErr); err != nil {
		return Files{}, fmt.Errorf("feed: %s lists a file that cannot be pulled: %w. Tell the feed's publisher", Redact(address), err)
	}
	return Files{Stations: stations.String(), Status: status.String(), Zone: fetchZone(ctx, base, listed["system_information"])}, nil
}

// stationFeeds returns the first list that has both station files, preferring English.
func stationFeeds(data map[string]json.RawMessage) map[string]string {
	for _, key := range append([]string{"feeds", "en"}, slices.Sorted(maps.Keys(data))...) {
		var language struct {
			Feeds []listing `json:"feeds"`
		}
		if json.Unmarshal(data[key], &language.Feeds) != nil && json.Unmarshal(data[key], &language) != nil {
			continue
		}
		listed := map[string]string{}
		for _, feed := range language.Feeds {
			listed[strings.TrimSuffix(strings.ToLower(feed.Name), ".json")] = feed.URL
		}
		if listed["station_information"] != "" && listed["station_status"] != "" {
			return listed
		}
	}
	return nil
}

type systemInformation struct {
	Data struct {
		Timezone string `json:"timezone"`
	} `json:"data"`
}

// fetchZone gives up silently: the zone only shapes modelled trips, and the stations' longitude stands in for it.
func fetchZone(ctx context.Context, base *url.URL, address string) string {
	if address == "" {
		return ""
	}
	var system systemInformation
	if u, err := webURL(base, address); err != nil || fetchJSON(ctx, u, &system) != nil {
		return ""
	}
	return system.Data.Timezone
}

// webURL admits http and https only. ClickHouse's url() knows other schemes, file among them.
func webURL(base *url.URL, address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return nil, fmt.Errorf("the address is not a URL: %w", errors.Unwrap(err))
	}
	if base != nil {
		u = base.ResolveReference(u)
	}
	if (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" {
		return nil, fmt.Errorf("%q is not an http or https address", Redact(u.String()))
	}
	u.Fragment = ""
	return u, nil
}

func fetchJSON[T any](ctx context.Context, u *url.URL, into *T) error {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		// The outer error repeats the address, with any key in it.
		return errors.Unwrap(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return decodeJSON(response.Body, maxIndexBytes, into)
}

func decodeJSON[T any](r io.Reader, limit int64, into *T) error {
	limited := &io.LimitedReader{R: r, N: limit}
	err := json.NewDecoder(unicode.UTF8BOM.NewDecoder().Reader(limited)).Decode(into)
	switch {
	case err == nil:
		return nil
	case limited.N == 0:
		return fmt.Errorf("it is longer than %d MB", limit>>20)
	default:
		return fmt.Errorf("it is not GBFS JSON (%w)", err)
	}
}

// Redact returns address without the places where publishers put keys: the user and the query.
func Redact(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return "the feed's address"
	}
	u.User, u.RawQuery = nil, ""
	return u.String()
}
