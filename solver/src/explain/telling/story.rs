//! The log as it grows: kept up in words, and told step by step with the table as it then stood.

use cardlaw_lang::ids::Seat;
use cardlaw_lang::value::Value;

use super::{Line, Teller};
use crate::position::Position;
use crate::state::Entry;
use crate::watch::Recording;

/// The lines of a log that only grows. Keeping it up costs the same however long the game is.
#[derive(Clone, Debug, Default)]
pub struct Transcript {
    lines: Vec<Line>,
    /// A decision, and how many lines came before it. Nothing later can change those.
    settled: (usize, usize),
}

impl Transcript {
    /// Afterwards it holds what [`Position::log_since`] gives for the whole log.
    pub fn keep_up_with(&mut self, position: &Position, readers: &[Seat]) {
        let (Some(teller), (start, kept)) = (position.teller(readers), self.settled) else { return };
        self.lines.truncate(kept);
        self.lines.extend(teller.lines(start, false));
        // A line may still take in the next one, or look a few entries ahead, so the last ones stay open.
        const OPEN_LINES: usize = 3;
        let mut latest = start;
        for at in kept..self.lines.len().saturating_sub(OPEN_LINES + 1) {
            latest = self.lines[at].entries.iter().copied().fold(latest, usize::max);
            let next = self.lines[at + 1].entries[0];
            let decision = (latest + 1..next).rfind(|&entry| matches!(teller.entry(entry), Entry::Decision(_)));
            let is_clean = |&decision: &usize| {
                self.lines[at + 1..].iter().flat_map(|line| &line.entries).take(64).all(|&entry| entry > decision)
            };
            if let Some(decision) = decision.filter(is_clean) {
                self.settled = (decision, at + 1);
            }
        }
    }

    pub fn lines(&self) -> impl ExactSizeIterator<Item = &str> + DoubleEndedIterator {
        self.lines.iter().map(|line| &*line.text)
    }
}

/// Some lines of the log, and the game just after them.
pub struct StoryStep {
    pub lines: Vec<String>,
    /// To be read, and not played.
    pub position: Position,
    /// Whether the game asks the table to stop here.
    pub is_pause: bool,
    /// A card, and the card or the player that the last line has it act on.
    pub aim: Option<[Value; 2]>,
}

impl Position {
    /// What has happened since the log was `start` long, in about `most` steps or fewer. There is a step only for what
    /// all of `readers` were told, so that their number gives nothing away.
    pub fn story(&self, recording: &Recording, start: usize, readers: &[Seat], most: usize) -> Vec<StoryStep> {
        let Some(teller) = self.teller(readers) else { return Vec::new() };
        let (lines, moments) = (teller.lines(start, false), &recording.moments);
        let mut pauses = moments.iter().filter(|moment| moment.is_pause).take(most).peekable();
        let (mut steps, mut told, mut latest) = (Vec::new(), Vec::new(), start);
        let stride = lines.len().div_ceil(most).max(1);
        let pause = |state, lines| StoryStep { lines, position: self.in_state(state), is_pause: true, aim: None };
        for line in lines {
            while let Some(moment) = pauses.next_if(|moment| moment.log_length <= line.entries[0]) {
                steps.push(pause(&moment.state, std::mem::take(&mut told)));
            }
            latest = line.entries.iter().copied().fold(latest, usize::max);
            told.push(line.text);
            let moment = moments.get(moments.partition_point(|moment| moment.log_length <= latest));
            if let Some(moment) = moment.filter(|moment| moment.log_length == latest + 1 && told.len() >= stride) {
                let (lines, aim) = (std::mem::take(&mut told), teller.aim(line.entries[0]));
                steps.push(StoryStep { lines, position: self.in_state(&moment.state), is_pause: false, aim });
            }
        }
        steps.extend(pauses.map(|moment| pause(&moment.state, std::mem::take(&mut told))));
        steps
    }
}

impl Teller<'_> {
    fn aim(self, at: usize) -> Option<[Value; 2]> {
        let Entry::Did(performed) = self.entry(at) else { return None };
        let mut things = performed.chain[0].arguments[1..]
            .iter()
            .copied()
            .filter(|own| own.item().is_some() || own.seat().is_some());
        let pair = [things.next()?, things.next()?];
        (self.saw(performed.seen_by) && pair[0].item().is_some()).then_some(pair)
    }
}
