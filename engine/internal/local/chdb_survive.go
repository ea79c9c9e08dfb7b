package local

import (
	"bytes"
	"debug/elf"
	"errors"
	"os"
	"slices"
	"syscall"
	"unsafe"

	"github.com/ebitengine/purego"
)

const (
	// fatalHandler is the C++ run-time name of clickhouse-local's handler for errors that end a connection.
	fatalHandler = "19KillingErrorHandler\x00"
	anchorSymbol = "chdb_query_cmdline"
)

var errNoHandler = errors.New("its error handler was not found")

// surviveClients keeps one client's error from ending the server.
//
// clickhouse-local hands every exception that ends a native connection, such as a wrong password or a
// reset socket, to a handler that aborts the process; clickhouse-server only logs it. No setting or
// exported function changes the handler, so its three methods are pointed at a function that does
// nothing. The error has been logged by then. Only this process's memory changes, never the file.
func surviveClients(library string, handle uintptr) error {
	file, err := elf.Open(library)
	if err != nil {
		return err
	}
	defer file.Close()
	base, err := loadAddress(file, handle)
	if err != nil {
		return err
	}
	constants, tables := file.Section(".rodata"), file.Section(".data.rel.ro")
	if constants == nil || tables == nil {
		return errNoHandler
	}
	at := bytes.Index(unsafe.Slice((*byte)(unsafe.Add(base, constants.Addr)), constants.Size), []byte(fatalHandler))
	words := unsafe.Slice((*uintptr)(unsafe.Add(base, tables.Addr)), tables.Size/8)

	// By the Itanium C++ ABI, the second word of a type's info points to its name. Its virtual table
	// points to that info, and goes on with two destructors and then the methods.
	name := slices.Index(words, uintptr(base)+uintptr(constants.Addr)+uintptr(at))
	if at < 0 || name < 1 {
		return errNoHandler
	}
	table := slices.Index(words, uintptr(unsafe.Pointer(&words[name-1])))
	if table < 0 || table+6 > len(words) {
		return errNoHandler
	}
	harmless, err := purego.Dlsym(handle, "getpid")
	if err != nil {
		return err
	}
	return overwrite(words[table+3:table+6], harmless)
}

// loadAddress is where the loader put the library.
func loadAddress(file *elf.File, handle uintptr) (unsafe.Pointer, error) {
	symbols, err := file.DynamicSymbols()
	if err != nil {
		return nil, err
	}
	address, err := purego.Dlsym(handle, anchorSymbol)
	i := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == anchorSymbol })
	if err != nil || i < 0 {
		return nil, errors.Join(errNoHandler, err)
	}
	address -= uintptr(symbols[i].Value)
	return *(*unsafe.Pointer)(unsafe.Pointer(&address)), nil
}

// overwrite fills words that the loader has made read-only.
func overwrite(words []uintptr, value uintptr) error {
	first := unsafe.Pointer(&words[0])
	intoPage := int(uintptr(first) % uintptr(os.Getpagesize()))
	pages := unsafe.Slice((*byte)(unsafe.Add(first, -intoPage)), intoPage+8*len(words))
	if err := syscall.Mprotect(pages, syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		return err
	}
	for i := range words {
		words[i] = value
	}
	return syscall.Mprotect(pages, syscall.PROT_READ)
}
