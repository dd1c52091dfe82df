//! Text to tokens, with logos.

use logos::Logos;

use super::token::{Lexeme, Token, is_keyword};
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::limits;
use crate::limits::too_many;
use crate::source::Span;
use crate::source::is_image_name;
use crate::value::DECIMAL_SCALE;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"[ \t]+")]
enum Raw {
    #[token("\n")]
    Newline,
    #[regex(r"//[^\n]*", allow_greedy = true)]
    Comment,
    #[token("/*")]
    CommentOpen,
    #[regex(r"\p{L}[\p{L}\p{M}\p{N}_]*")]
    Word,
    #[regex(r"\.(_?\p{L}[\p{L}\p{M}\p{N}_]*|\*)")]
    Member,
    #[regex(r"[0-9]+")]
    Number,
    #[regex(r"[0-9]+\.[0-9]+")]
    Decimal,
    #[regex(r#"["“”„«]"#)]
    Quote,
    /// A word processor turns a minus into one.
    #[regex("[–−]=?")]
    Dash,
    #[regex(r"[-+*/%<>=.,:(){}\[\]#_]|[-+<>=!]=")]
    Mark,
}

/// The marks that open a text.
pub const QUOTES: [char; 5] = ['"', '“', '”', '„', '«'];

/// Keywords that the grammar takes as one token, longest first.
#[rustfmt::skip]
const FUSED: &[&str] = &[
    "is not allowed", "is not possible", "starts a turn", "is allowed", "is necessary", "is exempt", "is possible",
    "if able", "in secret",
];

/// The tokens of one stretch of a file, and the comments between them.
#[derive(Default)]
pub struct Lexed<'s> {
    pub lexemes: Vec<Lexeme<'s>>,
    pub comments: Vec<Span>,
    /// Whether there was too much to read, so that nothing is kept.
    pub is_given_up: bool,
}

/// Reads the part of `file` that `span` covers. The text must be in its normal form.
pub fn lex<'s>(file: &'s str, span: Span, problems: &mut Vec<Diagnostic>) -> Lexed<'s> {
    let lexed = Lexed::default();
    let mut lexer = Lexer { raw: Raw::lexer(&file[span.range()]), whole: span, line_start: Some(0), lexed, problems };
    lexer.run();
    lexer.lexed
}

struct Lexer<'s, 'p> {
    raw: logos::Lexer<'s, Raw>,
    whole: Span,
    /// Where this line starts, until its first token is read.
    line_start: Option<usize>,
    lexed: Lexed<'s>,
    problems: &'p mut Vec<Diagnostic>,
}

impl<'s> Lexer<'s, '_> {
    fn run(&mut self) {
        let known = self.problems.len();
        while let Some(raw) = self.raw.next() {
            if self.lexed.lexemes.len() + self.lexed.comments.len() > limits::WORDS
                || self.problems.len() > known + limits::MISTAKES
            {
                self.problems.extend(
                    (self.problems.len() <= known + limits::MISTAKES)
                        .then(|| too_many(self.span(), limits::WORDS, "words and marks")),
                );
                self.lexed = Lexed { is_given_up: true, ..Lexed::default() };
                return;
            }
            let slice = self.raw.slice();
            let token = match raw {
                Ok(Raw::Newline) => {
                    self.line_start = Some(self.raw.span().end);
                    continue;
                }
                Ok(comment @ (Raw::Comment | Raw::CommentOpen)) => {
                    if comment == Raw::CommentOpen {
                        self.close_comment();
                    }
                    self.lexed.comments.push(self.span());
                    continue;
                }
                Ok(Raw::Word) if !slice.starts_with(char::is_lowercase) => Token::Name(slice),
                Ok(Raw::Word) if !is_keyword(slice) => Token::Word(slice),
                Ok(Raw::Word | Raw::Mark) => Token::Key(slice),
                Ok(Raw::Dash) => Token::Key(if slice.ends_with('=') { "-=" } else { "-" }),
                Ok(Raw::Member) => Token::Member(&slice[1..]),
                Ok(Raw::Number) => slice.parse().map_or_else(|_| self.too_large(), Token::Number),
                Ok(Raw::Decimal) => self.decimal(slice),
                Ok(Raw::Quote) => self.quoted(slice),
                Err(()) => self.stray(slice),
            };
            self.push(token, self.span());
            self.fuse();
            self.unquoted_field();
        }
    }

    fn span(&self) -> Span {
        let (offset, own) = (self.whole.start as usize, self.raw.span());
        Span::new(self.whole.file, offset + own.start..offset + own.end)
    }

    fn push(&mut self, token: Token<'s>, span: Span) {
        let indent = self.line_start.take().map(|start| {
            let line = &self.raw.source()[start..];
            &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
        });
        self.lexed.lexemes.push(Lexeme { token, span, indent });
    }

    fn invalid(&mut self, code: ErrorCode, message: impl Into<String>, help: &str) -> Token<'s> {
        self.problems.push(Diagnostic::error(code, self.span(), message).help(help));
        Token::Invalid
    }

    fn too_large(&mut self) -> Token<'s> {
        self.invalid(
            ErrorCode::InvalidValue,
            "this number is too large",
            "a Number reaches about 9.2 × 10^18, and a Decimal 9.2 × 10^12",
        )
    }

    fn stray(&mut self, slice: &str) -> Token<'s> {
        let help = match slice {
            "'" => "text goes in double quotes, and `Owner's Hand` is written `Owner.Hand`",
            ";" => "a sentence ends with a full stop",
            "&" => "write `and`",
            "|" => "write `or`",
            "!" => "write `not`",
            _ => "remove it, or put it inside \"quotes\"",
        };
        let adjoins = |last: &Lexeme| last.token == Token::Invalid && last.span.end == self.span().start;
        if self.lexed.lexemes.last().is_some_and(adjoins) {
            return Token::Invalid;
        }
        let shown = if slice == "'" { slice.to_owned() } else { slice.escape_debug().to_string() };
        self.invalid(ErrorCode::Syntax, format!("the character `{shown}` means nothing here"), help)
    }

    fn decimal(&mut self, slice: &str) -> Token<'s> {
        let (whole, fraction) = slice.split_once('.').unwrap_or_default();
        let places = DECIMAL_SCALE.ilog10() as usize;
        if fraction.len() > places {
            return self.invalid(
                ErrorCode::InvalidValue,
                "this decimal has too many places",
                "a Decimal keeps six places",
            );
        }
        format!("{whole}{fraction:0<places$}").parse().map_or_else(|_| self.too_large(), Token::Decimal)
    }

    fn close_comment(&mut self) {
        let rest = self.raw.remainder();
        let end = rest.find("*/").map(|at| at + 2);
        if end.is_none() {
            self.invalid(ErrorCode::Syntax, "this comment is never closed", "end it with `*/`");
        }
        let comment = &rest[..end.unwrap_or(rest.len())];
        if let Some(last_break) = comment.rfind('\n') {
            self.line_start = Some(self.raw.span().end + last_break + 1);
        }
        self.raw.bump(comment.len());
    }

    fn rest_of_line(&self) -> &'s str {
        self.raw.remainder().split('\n').next().unwrap_or_default()
    }

    fn quoted(&mut self, opening: &str) -> Token<'s> {
        if let Some((text, length)) = read_quoted(opening, self.raw.remainder()) {
            self.raw.bump(length);
            return Token::Text(text);
        }
        self.raw.bump(self.rest_of_line().trim_end().len());
        self.invalid(ErrorCode::Syntax, "this text has no closing quote", "end it with `\"` on the same line")
    }

    fn fuse(&mut self) {
        let lexemes = &mut self.lexed.lexemes;
        for fused in FUSED {
            let mut back = lexemes.iter().rev();
            let spells = |lexeme: &Lexeme, word: &str| lexeme.token.is(word) || lexeme.token == Token::Word(word);
            if fused.rsplit(' ').all(|word| back.next().is_some_and(|lexeme| spells(lexeme, word))) {
                let first = back.len();
                lexemes[first].span = lexemes[first].span.to(lexemes[lexemes.len() - 1].span);
                lexemes[first].token = Token::Key(fused);
                lexemes.truncate(first + 1);
                return;
            }
        }
    }

    /// After `Name:` or `Description:`, the rest of the line is text, with or without quotes. So is the name of an image
    /// file after `Image:`, which a game may also have as a property of some other type.
    fn unquoted_field(&mut self) {
        let [.., key, colon] = self.lexed.lexemes.as_slice() else { return };
        let before = self.lexed.lexemes.iter().nth_back(2);
        let starts_sentence = key.indent.is_some() || before.is_some_and(|before| before.token.is_any(&[":", "{"]));
        let is_image = matches!(key.token, Token::Name("Image"));
        let is_text = is_image || matches!(key.token, Token::Name("Name" | "Description"));
        if !(colon.token.is(":") && is_text && starts_sentence) {
            return;
        }
        let line = self.rest_of_line();
        let trimmed = line.trim_start();
        if trimmed.strip_prefix("is ").is_some_and(|rest| rest.starts_with(QUOTES)) {
            return;
        }
        if let Some(rest) = trimmed.strip_prefix(QUOTES) {
            let after = read_quoted(&trimmed[..trimmed.len() - rest.len()], rest).map(|(_, length)| &rest[length..]);
            let after = after.unwrap_or_default().trim_start_matches('.').trim();
            if after.is_empty() || ["//", "/*", "}"].iter().any(|end| after.starts_with(end)) {
                return;
            }
        }
        let comment = [" //", "\t//", " /*"].iter().filter_map(|opener| line.find(opener)).min();
        let written = line[..comment.unwrap_or(line.len())].trim_end();
        if is_image && !is_image_name(written) {
            return;
        }
        self.raw.bump(written.len());
        let (text, span) = (written.trim_start(), self.span());
        self.push(Token::Text(text.to_owned()), Span { start: span.end - text.len() as u32, ..span });
    }
}

/// The text up to the closing quote, and the bytes that it takes with that quote.
fn read_quoted(opening: &str, rest: &str) -> Option<(String, usize)> {
    let up_to = |closings: &[char]| {
        let (mut text, mut chars) = (String::new(), rest.char_indices());
        while let Some((at, c)) = chars.next() {
            match c {
                '\n' => break,
                _ if closings.contains(&c) => return Some((text, at + c.len_utf8())),
                '\\' if rest[at + 1..].starts_with(['"', '\\']) => text.push(chars.next()?.1),
                _ => text.push(c),
            }
        }
        None
    };
    match opening {
        // Straight quotes may have curly ones between them.
        "\"" => up_to(&['"']).or_else(|| up_to(&['”'])),
        "„" => up_to(&['"', '“', '”']),
        "«" => up_to(&['»']).map(|(text, length)| (text.trim().to_owned(), length)),
        _ => up_to(&['"', '”']),
    }
}
