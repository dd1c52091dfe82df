//! Ctrl-C and the other signals that end a command.

use std::io::{self, Write};
use std::sync::{Mutex, Once, PoisonError};

/// The status of a program that Ctrl-C ended. Another signal's is as many above 128 as its number.
pub const INTERRUPTED: i32 = 130;

/// It is given the status that stands for the signal, and gives the one to exit with, unless the command goes on.
type Handler = Box<dyn Fn(i32) -> Option<i32> + Send>;

static HANDLER: Mutex<Option<Handler>> = Mutex::new(None);
static LISTENING: Once = Once::new();

/// If no handler can be set, a signal ends the program as usual.
pub fn on_termination(handler: impl Fn(i32) -> Option<i32> + Send + 'static) {
    *HANDLER.lock().unwrap_or_else(PoisonError::into_inner) = Some(Box::new(handler));
    LISTENING.call_once(system::listen);
}

/// Call it before a line editor changes the terminal's mode, so that a signal can change it back.
pub fn remember_terminal() {
    system::remember_terminal();
    LISTENING.call_once(system::listen);
}

fn terminate(status: i32) {
    if system::restore_terminal() {
        // The line editor also asks for pastes to be bracketed.
        let _ = write!(io::stdout(), "\x1b[?2004l").and_then(|()| io::stdout().flush());
    }
    let handler = HANDLER.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(status) = handler.as_ref().map_or(Some(status), |handler| handler(status)) {
        std::process::exit(status);
    }
}

#[cfg(unix)]
mod system {
    use std::sync::OnceLock;

    use rustix::termios::{OptionalActions, Termios, tcgetattr, tcsetattr};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    use signal_hook::iterator::Signals;

    static TERMINAL: OnceLock<Termios> = OnceLock::new();

    /// `nohup` has a signal ignored, and a handler would undo that. Only Linux says which are, to safe code.
    fn may_be_ignored(signal: i32) -> bool {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let mask = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
        mask.is_none_or(|mask| mask >> (signal - 1) & 1 == 1)
    }

    pub fn listen() {
        let heeded = [SIGHUP, SIGQUIT].into_iter().filter(|&signal| !may_be_ignored(signal));
        if let Ok(mut signals) = Signals::new(heeded.chain([SIGINT, SIGTERM])) {
            let _ = std::thread::Builder::new()
                .spawn(move || signals.forever().for_each(|signal| super::terminate(128 + signal)));
        }
    }

    pub fn remember_terminal() {
        if let Ok(modes) = tcgetattr(std::io::stdin()) {
            TERMINAL.get_or_init(|| modes);
        }
    }

    pub fn restore_terminal() -> bool {
        TERMINAL.get().is_some_and(|modes| tcsetattr(std::io::stdin(), OptionalActions::Now, modes).is_ok())
    }
}

#[cfg(not(unix))]
mod system {
    pub fn listen() {
        let _ = ctrlc::set_handler(|| super::terminate(super::INTERRUPTED));
    }

    pub fn remember_terminal() {}

    pub fn restore_terminal() -> bool {
        false
    }
}
