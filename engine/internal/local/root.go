package local

import (
	"errors"
	"os"
	"os/exec"
	"os/user"
	"runtime"
	"strconv"
	"syscall"
)

// giveAway hands a new Postgres folder to an unprivileged user when this process is root's, since
// Postgres refuses to run as root.
func giveAway(dir string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	account, err := user.Lookup("postgres")
	if err != nil {
		if account, err = user.Lookup("nobody"); err != nil {
			return errors.New("there is no user postgres or nobody to run Postgres as. Create one, or run as an ordinary user")
		}
	}
	uid, uidErr := strconv.Atoi(account.Uid)
	gid, gidErr := strconv.Atoi(account.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return err
	}
	return os.Chown(dir, uid, gid)
}

// dropRoot makes cmd run as the owner of the data folder when this process is root's, and returns the
// path by which cmd finds that folder. The folders above it are closed to that user, so it is reached
// through an inherited descriptor.
func dropRoot(cmd *exec.Cmd, data string) (string, error) {
	if os.Geteuid() != 0 {
		return data, nil
	}
	if runtime.GOOS != "linux" {
		return "", errors.New("the embedded Postgres cannot run under root on this system. Run as an ordinary user")
	}
	info, err := os.Stat(data)
	if err != nil {
		return "", err
	}
	folder, err := os.Open(data)
	if err != nil {
		return "", err
	}
	owner := info.Sys().(*syscall.Stat_t)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}}
	cmd.ExtraFiles = []*os.File{folder}
	return "/proc/self/fd/3", nil
}
