//! The thread that keeps the table going between requests: it moves the bots, and looks at the game's files.

use std::thread::sleep;
use std::time::{Duration, Instant};

use cardlaw::table::{Progress, Session};

const TICK: Duration = Duration::from_millis(10);
const BETWEEN_LOOKS_AT_FILES: Duration = Duration::from_millis(300);

/// It never returns.
pub fn run(session: &Session) {
    let mut looked_at = Instant::now();
    loop {
        if looked_at.elapsed() > BETWEEN_LOOKS_AT_FILES {
            session.follow_files();
            looked_at = Instant::now();
        }
        match session.advance() {
            Progress::Think(turn) => session.accept(turn.decide()),
            // Even between moves, whoever waits for the lock must get it.
            Progress::Moved => sleep(TICK / 10),
            Progress::Wait(_) | Progress::Idle => sleep(TICK),
        }
    }
}
