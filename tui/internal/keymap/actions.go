package keymap

// Scope is the part of the console in which an action's keys work.
type Scope string

// The scopes. Everywhere and Moving work on every screen.
const (
	Everywhere Scope = "Everywhere"
	Moving     Scope = "Moving"
	Pipeline   Scope = "Pipeline"
	Query      Scope = "Query"
	Stations   Scope = "Stations"
	Checks     Scope = "Checks"
	Teardown   Scope = "Teardown"
	Log        Scope = "Log"
	Demo       Scope = "Demo"
)

// Action is something the user can ask for.
type Action struct {
	// Name is the action's setting under [keys].
	Name  string
	Scope Scope
	// Title describes the action in the help, the palette and the manual.
	Title    string
	defaults []string
}

var all []*Action

// All lists every action, grouped by scope.
func All() []*Action { return all }

func define(scope Scope, name, title string, keys ...string) *Action {
	a := &Action{Name: name, Scope: scope, Title: title, defaults: keys}
	all = append(all, a)
	return a
}

// The actions, in the order in which the help lists them.
var (
	Help           = define(Everywhere, "help", "Show the keys", "?", "f1")
	Palette        = define(Everywhere, "palette", "List every action", ":", "f2")
	Warnings       = define(Everywhere, "warnings", "Read the warnings", "!")
	ShowPipeline   = define(Everywhere, "show_pipeline", "Go to Pipeline", "1")
	ShowQuery      = define(Everywhere, "show_query", "Go to Query", "2")
	ShowStations   = define(Everywhere, "show_stations", "Go to Stations", "3")
	ShowChecks     = define(Everywhere, "show_checks", "Go to Checks", "4")
	ShowTeardown   = define(Everywhere, "show_teardown", "Go to Teardown", "5")
	ShowLog        = define(Everywhere, "show_log", "Go to Log", "6")
	NextScreen     = define(Everywhere, "next_screen", "Go to the next screen", "]")
	PreviousScreen = define(Everywhere, "previous_screen", "Go to the previous screen", "[")
	Suspend        = define(Everywhere, "suspend", "Suspend to the shell", "ctrl+z")
	Quit           = define(Everywhere, "quit", "Quit", "q", "ctrl+c")

	Up           = define(Moving, "up", "Move up", "up", "k")
	Down         = define(Moving, "down", "Move down", "down", "j")
	Left         = define(Moving, "left", "Move left", "left", "h")
	Right        = define(Moving, "right", "Move right", "right", "l")
	PageUp       = define(Moving, "page_up", "Move up a page", "pgup", "ctrl+u")
	PageDown     = define(Moving, "page_down", "Move down a page", "pgdown", "ctrl+d")
	Top          = define(Moving, "top", "Move to the top", "home", "g")
	Bottom       = define(Moving, "bottom", "Move to the bottom", "end", "G")
	NextPane     = define(Moving, "next_pane", "Next pane", "tab")
	PreviousPane = define(Moving, "previous_pane", "Previous pane", "shift+tab")
	Open         = define(Moving, "open", "Open the details", "enter")
	Filter       = define(Moving, "filter", "Filter the list", "/")
	Back         = define(Moving, "back", "Close, cancel or clear", "esc")

	ToggleRoute    = define(Pipeline, "toggle_route", "Start or stop the route", "space")
	RunRoute       = define(Pipeline, "run_route", "Run the route now", "r")
	StartAll       = define(Pipeline, "start_all", "Start every route", "S")
	StopAll        = define(Pipeline, "stop_all", "Stop every route", "X")
	Merge          = define(Pipeline, "merge", "Merge row versions now", "m")
	Resync         = define(Pipeline, "resync", "Resync mirrored tables", "R")
	Backfill       = define(Pipeline, "backfill", "Backfill modelled trips", "b")
	CancelBackfill = define(Pipeline, "cancel_backfill", "Cancel the backfill", "B")

	RunQuery   = define(Query, "run_query", "Run the query", "r", "ctrl+r", "f5")
	TogglePath = define(Query, "toggle_path", "Toggle search_path", "t", "ctrl+t")
	Compare    = define(Query, "compare", "Compare both paths", "c", "ctrl+g")
	Plan       = define(Query, "plan", "Show or hide the plan tree", "x", "ctrl+x")
	Presets    = define(Query, "presets", "Pick a preset", "p", "ctrl+o")
	History    = define(Query, "history", "Search the history", "H", "ctrl+y")
	Older      = define(Query, "older_query", "Recall an older query", "ctrl+p")
	Newer      = define(Query, "newer_query", "Recall a newer query", "ctrl+n")
	Edit       = define(Query, "edit", "Edit the query", "e", "i")
	Clear      = define(Query, "clear", "Start a new query", "n", "ctrl+l")
	Chart      = define(Query, "chart", "Show or hide the chart", "v")
	CopyCell   = define(Query, "copy_cell", "Copy the cell or the SQL", "y")
	CopyResult = define(Query, "copy_result", "Copy the result as CSV", "Y")
	Save       = define(Query, "save", "Save as CSV or JSON", "s", "ctrl+s")

	Sort    = define(Stations, "sort", "Sort by the next column", "s")
	Reverse = define(Stations, "reverse", "Reverse the order", "S")
	ZoomIn  = define(Stations, "zoom_in", "Zoom the map in", "+", "=")
	ZoomOut = define(Stations, "zoom_out", "Zoom the map out", "-")

	Recheck = define(Checks, "recheck", "Run the checks again", "r")

	NextStep   = define(Teardown, "next_step", "Run the next step", "n")
	AllSteps   = define(Teardown, "all_steps", "Run all remaining steps", "a")
	SkipDrain  = define(Teardown, "skip_drain", "Skip waiting for the mirror", "s")
	DropSlot   = define(Teardown, "drop_slot", "Drop someone else's slot", "x")
	DeleteData = define(Teardown, "delete_data", "Delete the embedded data", "D")

	LogLevel = define(Log, "log_level", "Change the lowest level shown", "v")

	StallFeed   = define(Demo, "demo_stall_feed", "Cause a stalled feed")
	StrandSlot  = define(Demo, "demo_strand_slot", "Cause a stranded slot")
	RewriteRows = define(Demo, "demo_rewrite_stations", "Cause needless rewrites of every station")
	DragQuery   = define(Demo, "demo_drag_query", "Cause a dragged query")
	Fix         = define(Demo, "demo_fix", "Apply the walkthrough's fix", "F")
	EndWalk     = define(Demo, "demo_end", "Close the walkthrough", "W")
)
