//! The formatter. It keeps every token on its line, and decides all the white space around them.

use std::mem::{Discriminant, discriminant};

use rustc_hash::FxHashMap;

use super::lexemes;
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::ids::FileId;
use crate::source::Span;
use crate::syntax::ast::{Sentence, SentenceKind};
use crate::syntax::parse_file;
use crate::syntax::token::{Lexeme, Token};

const INDENT: &str = "    ";

#[derive(Default)]
struct Line {
    level: usize,
    /// How far the source indented it.
    written_indent: usize,
    follows_gap: bool,
    has_code: bool,
    text: String,
    /// The `//` comment after its code.
    comment: Option<String>,
}

/// The text in the one layout, or its syntax errors. It must be in its normal form, and their spans are in `file`.
pub fn format(file: FileId, text: &str) -> Result<String, Vec<Diagnostic>> {
    let mut problems = Vec::new();
    let parsed = parse_file(file, text, &mut problems);
    if problems.iter().any(Diagnostic::is_error) {
        crate::diagnostic::tidy(&mut problems);
        return Err(problems);
    }
    let mut writer = Writer {
        text,
        lines: Vec::new(),
        starts: FxHashMap::default(),
        sentence: (0, false),
        braces: Vec::new(),
        end: 0,
    };
    let words = lexemes(text, Span::new(file, 0..text.len()));
    writer.note_levels(&parsed.sentences, &words, None);
    let mut comments = parsed.comments.iter().peekable();
    for (at, word) in words.iter().enumerate() {
        while let Some(comment) = comments.next_if(|comment| comment.start < word.span.start) {
            writer.comment(*comment);
        }
        writer.word(word, &words[..at]);
    }
    comments.for_each(|comment| writer.comment(*comment));
    let formatted = writer.finish();
    if reading(&formatted) != reading(text) {
        let help = "put each sentence on a line of its own, and format it again";
        return Err(vec![
            Diagnostic::error(
                ErrorCode::Unsupported,
                Span::new(file, 0..1),
                "this file cannot be laid out without changing its meaning",
            )
            .help(help),
        ]);
    }
    Ok(formatted)
}

/// The tokens, and the kind and depth of each sentence. A layout must leave them as they are.
fn reading(text: &str) -> (Vec<Token<'_>>, Vec<(Discriminant<SentenceKind>, usize)>) {
    let tokens = lexemes(text, Span::new(FileId(0), 0..text.len())).into_iter().map(|word| word.token).collect();
    let mut shape = Vec::new();
    for sentence in &parse_file(FileId(0), text, &mut Vec::new()).sentences {
        sentence.walk(&mut |inner| shape.push((discriminant(&inner.kind), inner.children().len())));
    }
    (tokens, shape)
}

struct Writer<'s> {
    text: &'s str,
    lines: Vec<Line>,
    /// By where it starts, each sentence's level and whether indented lines follow it.
    starts: FxHashMap<u32, (usize, bool)>,
    /// The same, of the sentence being written.
    sentence: (usize, bool),
    /// The levels of the open braces.
    braces: Vec<usize>,
    /// How far the source has been read.
    end: usize,
}

impl Writer<'_> {
    /// Gives whether any of them opens a line, or has a block that does.
    fn note_levels(&mut self, sentences: &[Sentence], words: &[Lexeme], header: Option<usize>) -> bool {
        let (mut level, mut has_lines) = (header.unwrap_or(0), false);
        for sentence in sentences {
            let first = words.get(words.partition_point(|word| word.span.start < sentence.span.start));
            if first.is_some_and(|first| first.indent.is_some()) {
                (level, has_lines) = (header.map_or(0, |header| header + 1), true);
            }
            // A sentence may share its line with a deeper one, and its block must go below that.
            let before = &words[..words.partition_point(|word| word.span.start < sentence.span.start)];
            let opener = before
                .iter()
                .rfind(|word| word.indent.is_some())
                .filter(|_| first.is_some_and(|own| own.indent.is_none()));
            let shared = opener.and_then(|word| self.starts.get(&word.span.start)).map_or(0, |(level, _)| *level);
            let has_block = self.note_levels(sentence.children(), words, Some(level.max(shared)));
            has_lines |= has_block;
            self.starts.insert(sentence.span.start, (level, has_block));
        }
        has_lines
    }

    /// Opens a line if the source does before `span`, or if it `must`.
    fn reach(&mut self, span: Span, must: bool) -> &mut Line {
        let gap = &self.text[self.end..span.start as usize];
        if must || gap.contains('\n') || self.lines.is_empty() {
            let (written_indent, follows_gap) =
                (gap.rsplit('\n').next().map_or(0, str::len), gap.matches('\n').count() > 1);
            self.lines.push(Line { written_indent, follows_gap, ..Line::default() });
        }
        self.end = span.end as usize;
        let last = self.lines.len() - 1;
        &mut self.lines[last]
    }

    fn comment(&mut self, span: Span) {
        // One that lies inside `is not allowed` has been written with it.
        if (span.start as usize) < self.end {
            return;
        }
        let text = self.text[span.range()].lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
        let line = self.reach(span, false);
        if line.has_code && text.starts_with("//") {
            line.comment = Some(text);
        } else {
            line.text += &format!("{}{text}", if line.text.is_empty() { "" } else { " " });
        }
    }

    fn word(&mut self, word: &Lexeme, before: &[Lexeme]) {
        let start = self.starts.get(&word.span.start).copied();
        self.sentence = start.unwrap_or(self.sentence);
        let (level, has_block) = self.sentence;
        let level = match word.token {
            Token::Key("}") => self.braces.pop().unwrap_or(0),
            Token::Key("{" | ")" | "]") => level,
            _ if start.is_some() => level,
            // A run-on line goes deeper than the block under it.
            _ => level + 1 + usize::from(has_block),
        };
        self.braces.extend(word.token.is("{").then_some(level));
        let spelling = spelling(word, &self.text[word.span.range()]);
        let follows_long_comment =
            word.indent.is_some() && self.lines.last().is_some_and(|line| line.text.contains('\n'));
        let line = self.reach(word.span, follows_long_comment);
        if !line.text.is_empty() && !spelling.is_empty() && (line.text.ends_with("*/") || needs_space(before, word)) {
            line.text.push(' ');
        }
        line.level = if line.has_code { line.level } else { level };
        line.has_code = true;
        line.text += &spelling;
    }

    fn finish(mut self) -> String {
        self.indent_comments();
        let mut text = String::new();
        let width = |line: &Line| INDENT.len() * line.level + line.text.chars().count();
        // The comments of neighbouring lines start in one column.
        for run in self.lines.chunk_by(|a, b| a.comment.is_some() && b.comment.is_some() && !b.follows_gap) {
            let column = run.iter().map(width).max().unwrap_or(0) + 1;
            for line in run {
                let gap = if line.follows_gap && !text.is_empty() { "\n" } else { "" };
                let comment = line.comment.as_ref().map(|comment| " ".repeat(column - width(line)) + comment);
                text += &format!("{gap}{}{}{}\n", INDENT.repeat(line.level), line.text, comment.unwrap_or_default());
            }
        }
        text
    }

    /// A comment goes with the line below, unless it was written deeper than that and so ends the block above.
    fn indent_comments(&mut self) {
        let mut below = vec![(0, 0); self.lines.len() + 1];
        for (at, line) in self.lines.iter().enumerate().rev() {
            below[at] = if line.has_code { (line.level, line.written_indent) } else { below[at + 1] };
        }
        let mut above = 0;
        for (line, (level, indent)) in self.lines.iter_mut().zip(below) {
            if !line.has_code {
                line.level = if line.written_indent > indent { above.max(level) } else { level };
            }
            above = line.level;
        }
    }
}

fn spelling(word: &Lexeme, written: &str) -> String {
    match &word.token {
        Token::Key(key) if !written.contains('/') => (*key).to_owned(),
        Token::Text(text) if written != text && !(written.starts_with('"') && written.ends_with('"')) => {
            format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
        }
        _ => written.to_owned(),
    }
}

fn needs_space(before: &[Lexeme], word: &Lexeme) -> bool {
    let Some((last, earlier)) = before.split_last() else { return true };
    let is_sign = last.token.is("-") && !earlier.last().is_some_and(|value| value.token.ends_value());
    match word.token {
        Token::Member(_) | Token::Key("." | "," | ":" | ")" | "]") => false,
        _ if is_sign || last.token.is_any(&["(", "[", "#"]) => false,
        // `Play(P1)` is a call, and `Amount (Number)` is not.
        Token::Key("(" | "[") if last.token.ends_value() => last.span.end < word.span.start,
        _ => true,
    }
}
