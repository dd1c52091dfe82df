//! An editor counts UTF-16 units of the text as it is written. A span counts bytes of its normal form.

use cardlaw_lang::source::{Span, normal_form};
use lsp_types::{Position, Range};

pub struct Positions {
    /// Each line as it is written, and where its normal form starts.
    lines: Vec<(String, usize)>,
}

impl Positions {
    pub fn new(written: &str) -> Positions {
        let mut next = 0;
        let line = |line: &str| {
            let start = next;
            next += normal_form(line).len() + 1;
            (line.to_owned(), start)
        };
        Positions { lines: written.replace("\r\n", "\n").split(['\n', '\r']).map(line).collect() }
    }

    /// Each place on a line that parts no letter from its accent, in units and in bytes.
    fn stops(&self, line: usize) -> Vec<(u32, usize)> {
        let (text, start) = &self.lines[line];
        let (mut stops, mut from) = (vec![(0, *start)], 0);
        for (at, next) in text.char_indices().skip(1).chain([(text.len(), ' ')]) {
            let letter = normal_form(&text[from..at]);
            if next.is_ascii() || normal_form(&format!("{letter}{next}")).chars().count() > letter.chars().count() {
                let (units, bytes) = stops[stops.len() - 1];
                stops.push((units + text[from..at].encode_utf16().count() as u32, bytes + letter.len()));
                from = at;
            }
        }
        stops
    }

    pub fn offset(&self, position: Position) -> usize {
        let (line, is_past_end) = (position.line as usize, position.line as usize >= self.lines.len());
        let stops = self.stops(line.min(self.lines.len() - 1));
        stops.iter().rfind(|(units, _)| is_past_end || *units <= position.character).map_or(0, |(_, bytes)| *bytes)
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.lines.partition_point(|(_, start)| *start <= offset) - 1;
        let (text, start) = &self.lines[line];
        let units = if text.is_ascii() && !text.contains(char::is_control) {
            (offset - start).min(text.len()) as u32
        } else {
            self.stops(line).iter().rfind(|(_, bytes)| *bytes <= offset).map_or(0, |(units, _)| *units)
        };
        Position::new(line as u32, units)
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start as usize), self.position(span.end as usize))
    }

    pub fn whole(&self) -> Range {
        Range::new(Position::new(0, 0), self.position(usize::MAX))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accents_emoji_and_line_ends_are_counted_as_an_editor_counts_them() {
        let written = "a\r\n\"Cafe\u{301} 🂡 é\" Word\rlast";
        let (positions, normal) = (Positions::new(written), normal_form(written));
        for (word, position) in [("Word", Position::new(1, 13)), ("last", Position::new(2, 0))] {
            assert_eq!(positions.position(normal.find(word).unwrap()), position);
            assert_eq!(positions.offset(position), normal.find(word).unwrap());
        }
        assert_eq!(positions.offset(Position::new(9, 9)), normal.len());
    }
}
