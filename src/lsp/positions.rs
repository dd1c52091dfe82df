//! An editor counts UTF-16 units of the text as it is written. A span counts bytes of its normal form.

use cardlaw_lang::source::{Span, normal_form};
use line_index::{LineCol, LineIndex, WideEncoding, WideLineCol};
use lsp_types::{Position, Range};

pub struct Positions {
    /// The text as it is written, but with one kind of line break.
    written: String,
    lines: LineIndex,
    /// Where each of its lines starts in the normal form.
    starts: Vec<usize>,
}

impl Positions {
    pub fn new(written: &str) -> Positions {
        let (written, mut next) = (written.replace("\r\n", "\n").replace('\r', "\n"), 0);
        let start = |line: &str| {
            let start = next;
            next += normal_form(line).len() + 1;
            start
        };
        Positions { lines: LineIndex::new(&written), starts: written.split('\n').map(start).collect(), written }
    }

    fn text(&self, line: u32) -> &str {
        self.lines.line(line).map_or("", |range| self.written[range].trim_end_matches('\n'))
    }

    /// Each place on a line that parts no letter from its accent: its column as written, and its offset in the normal form.
    fn stops(&self, line: u32) -> Vec<(u32, usize)> {
        let (text, mut offset) = (self.text(line), self.starts[line as usize]);
        let (mut stops, mut from) = (vec![(0, offset)], 0);
        for (at, next) in text.char_indices().skip(1).chain([(text.len(), ' ')]) {
            let letter = normal_form(&text[from..at]);
            if next.is_ascii() || normal_form(&format!("{letter}{next}")).chars().count() > letter.chars().count() {
                (offset, from) = (offset + letter.len(), at);
                stops.push((at as u32, offset));
            }
        }
        stops
    }

    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let last = self.starts.len() as u32 - 1;
        let wide = WideLineCol { line, col: character };
        let column =
            self.lines.to_utf8(WideEncoding::Utf16, wide).filter(|_| line <= last).map_or(u32::MAX, |at| at.col);
        self.stops(line.min(last)).iter().rfind(|(own, _)| *own <= column).map_or(0, |(_, offset)| *offset)
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|start| *start <= offset) as u32 - 1;
        let text = self.text(line);
        let col = if text.is_ascii() && !text.contains(char::is_control) {
            (offset - self.starts[line as usize]).min(text.len()) as u32
        } else {
            self.stops(line).iter().rfind(|(_, own)| *own <= offset).map_or(0, |(column, _)| *column)
        };
        Position::new(line, self.lines.to_wide(WideEncoding::Utf16, LineCol { line, col }).map_or(col, |at| at.col))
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
