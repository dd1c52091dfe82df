//! The progress bar of a playtest, and the signals that stop it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};

use cardlaw::playtest::{Control, Progress};
use indicatif::{ProgressBar, ProgressStyle};

use crate::cli::output::Answer;
use crate::cli::signals;

pub struct Watch {
    stop: Arc<AtomicBool>,
    /// The status that stands for the signal, once there has been one.
    stopped_by: Arc<AtomicI32>,
}

impl Watch {
    /// From now on a signal stops the games, and a second one ends the command at once.
    pub fn new() -> Watch {
        let watch = Watch { stop: Arc::default(), stopped_by: Arc::default() };
        let (stop, stopped_by) = (Arc::clone(&watch.stop), Arc::clone(&watch.stopped_by));
        signals::on_termination(move |status| {
            stop.store(true, Ordering::Relaxed);
            (stopped_by.swap(status, Ordering::Relaxed) != 0).then_some(status)
        });
        watch
    }

    /// Runs a playtest, with a bar if there is a terminal. A signal stops only this one.
    pub fn over<T>(&self, playtest: impl FnOnce(&Control) -> T) -> T {
        let style = ProgressStyle::with_template("{prefix}{wide_bar} {human_pos} of {human_len} games, {eta} left");
        let bar = ProgressBar::new(0).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        let mut control = Control::default();
        control.stop = Arc::clone(&self.stop);
        if !bar.is_hidden() {
            let bar = bar.clone();
            control = control.on_progress(move |progress| show(&bar, progress));
        }
        let result = playtest(&control);
        bar.finish_and_clear();
        self.stop.store(false, Ordering::Relaxed);
        result
    }

    pub fn is_interrupted(&self) -> bool {
        self.stopped_by.load(Ordering::Relaxed) != 0
    }

    /// Whoever presses Ctrl-C has seen enough. Any other signal cut short a run that somebody may be waiting for.
    pub fn answer(&self, is_sound: bool) -> Answer {
        match self.stopped_by.load(Ordering::Relaxed) {
            0 | signals::INTERRUPTED => is_sound.into(),
            status => Answer::CutShort(status as u8),
        }
    }
}

fn show(bar: &ProgressBar, Progress { stage, done, expected, .. }: Progress) {
    if done == 0 {
        bar.set_prefix(if stage.is_empty() { String::new() } else { format!("{stage} ") });
        bar.reset();
    } else {
        bar.inc(1);
    }
    if bar.length() != Some(expected) {
        bar.set_length(expected);
    }
}
