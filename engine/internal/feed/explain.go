package feed

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

var (
	// refusal matches what accept() in clickhouse/feed/pull.sql raises.
	refusal    = regexp.MustCompile(`Cannot parse string 'refused: (.*?)' as UInt8`)
	httpStatus = regexp.MustCompile(`HTTP status code: (\d{3})`)
	// ownRefusal matches the loopback server's answer for a recorded file that it cannot read.
	ownRefusal = regexp.MustCompile(`HTTP status code: 400.*body: '?((?:cannot |open |\S+ is longer )[^'\n]*)`)
	preamble   = regexp.MustCompile(`^(Poco::Exception\. )?(Code: \d+[.,] )?(e\.code\(\) = \d+, )?(DB::\w*Exception: )?`)
	trailer    = regexp.MustCompile(`(?s)(,? Stack trace| \(version |: \(in file/uri|: While executing|\n).*`)
	// Publishers put keys in the query and before the host.
	urlSecrets = regexp.MustCompile(`(://)[^/\s@]*@|\?[^\s)]*`)
)

// explain turns a view's exception, which runs to kilobytes, into a cause and a next step.
func explain(exception string) string {
	const kept = ". What has landed is kept, and the next refresh tries again"
	if match := refusal.FindStringSubmatch(exception); match != nil {
		if strings.Contains(match[1], "clock") {
			return match[1] + ". Set this server's clock, or tell the feed's publisher"
		}
		return match[1] + kept
	}
	if match := ownRefusal.FindStringSubmatch(exception); match != nil {
		return match[1] + ". Replace or remove the file"
	}
	if match := httpStatus.FindStringSubmatch(exception); match != nil {
		code, _ := strconv.Atoi(match[1])
		cause := "the feed answered " + match[1] + " " + http.StatusText(code)
		if code == http.StatusTooManyRequests {
			return cause + ". If that goes on, raise feed.status_every"
		}
		return cause + kept
	}
	cause := strings.TrimRight(urlSecrets.ReplaceAllString(trailer.ReplaceAllString(preamble.ReplaceAllString(exception, ""), ""), "$1"), ". ")
	if strings.Contains(exception, "NOT_ENOUGH_SPACE") || strings.Contains(exception, "No space left") {
		return cause + ". Free some space on ClickHouse's disk; the next refresh tries again"
	}
	return cause + ". Check that ClickHouse can reach the feed; the next refresh tries again"
}

// fileAtFault reports whether pulling the same file again would fail in the same way.
func fileAtFault(exception string) bool {
	return refusal.MatchString(exception) || ownRefusal.MatchString(exception)
}

func cancelled(exception string) bool {
	return strings.EqualFold(exception, "cancelled") || strings.Contains(exception, "QUERY_WAS_CANCELLED")
}
