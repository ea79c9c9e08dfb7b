# Reads the console's crash output on standard input, with the terminal on
# descriptor 3. A first line of "done" means that the console ended in good order.
trap '' INT TTOU
modes=$(stty -g <&3)
echo ready
read -r first
[ "$first" = done ] && exit
stty "$modes" <&3
# Mouse and bracketed paste off, wrapping on, the main screen back, the cursor shown.
printf '\033[?1002l\033[?1006l\033[?2004l\033[?7h\033[?1049l\033[?25h%s\n' "$first" >&3
cat >&3
