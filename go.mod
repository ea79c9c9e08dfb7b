module github.com/citibike-tui/citibike-tui

go 1.26.8
