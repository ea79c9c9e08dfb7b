package engine

import (
	"cmp"
	"encoding"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/adrg/xdg"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxConfigBytes = 1 << 20

// LoadConfig returns the defaults, overlaid by a TOML file and then by CITIBIKE_* variables. With an
// empty path the file is $CITIBIKE_CONFIG, or else citibike-tui/config.toml in the user's
// configuration folder if that exists.
func LoadConfig(path string) (Config, error) {
	config := DefaultConfig()
	named := cmp.Or(path, os.Getenv("CITIBIKE_CONFIG"))
	err := config.readFile(cmp.Or(named, filepath.Join(xdg.ConfigHome, "citibike-tui", "config.toml")))
	if err != nil && (named != "" || !errors.Is(err, fs.ErrNotExist)) {
		return config, err
	}
	if err := readVariables("CITIBIKE", reflect.ValueOf(&config).Elem()); err != nil {
		return config, err
	}
	return config, config.validate()
}

func (c *Config) readFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return invalidf("read the configuration: %w. Name a file like config.toml.example", err)
	}
	defer file.Close()
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, maxConfigBytes+1), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return invalidf("read the configuration: %w", err)
	}
	if len(text) > maxConfigBytes {
		return invalidf("%s is larger than 1 MiB, so it is not a configuration file", path)
	}
	return describeTOML(path, toml.NewDecoder(strings.NewReader(string(text))).DisallowUnknownFields().Decode(c))
}

// wrongType is the decoder's message for a value of another type, which speaks of Go's types.
var wrongType = regexp.MustCompile(`cannot decode TOML (\w+) into .*`)

// describeTOML gives lines but never quotes them, since one may hold a password.
func describeTOML(path string, err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var errs []error
		for _, key := range unknown.Errors {
			line, _ := key.Position()
			errs = append(errs, invalidf("%s, line %d: unknown key %s. config.toml.example lists every key", path, line, strings.Join(key.Key(), ".")))
		}
		return errors.Join(errs...)
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := bad.Position()
		cause := wrongType.ReplaceAllString(strings.TrimPrefix(bad.Error(), "toml: "), "this setting takes no $1")
		return invalidf("%s, line %d, column %d: %s. config.toml.example shows the form", path, line, column, cause)
	}
	if err != nil {
		return invalidf("%s: %w", path, err)
	}
	return nil
}

// readVariables sets each key of a section from the variable named after it: feed.status_every from
// CITIBIKE_FEED_STATUS_EVERY. Lists are separated by commas; tables with free keys have no variable.
func readVariables(prefix string, section reflect.Value) error {
	for field, value := range section.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		name := prefix + "_" + strings.ToUpper(key)
		if value.Kind() == reflect.Struct {
			if err := readVariables(name, value); err != nil {
				return err
			}
		} else if text := os.Getenv(name); text != "" {
			if err := setFromText(value, text); err != nil {
				return invalidf("%s: %w", name, err)
			}
		}
	}
	return nil
}

func setFromText(value reflect.Value, text string) (err error) {
	switch target := value.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		err = target.UnmarshalText([]byte(text))
	case *string:
		*target = text
	case *[]string:
		*target = strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
	case *bool:
		*target, err = strconv.ParseBool(text)
	case *int:
		*target, err = strconv.Atoi(text)
	case *int64:
		*target, err = strconv.ParseInt(text, 10, 64)
	case *uint64:
		*target, err = strconv.ParseUint(text, 10, 64)
	case *float64:
		*target, err = strconv.ParseFloat(text, 64)
	default:
		err = errors.New("this setting can be given only in the configuration file")
	}
	return err
}
