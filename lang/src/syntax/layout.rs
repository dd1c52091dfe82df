//! Tokens to a tree of sentences and their blocks.
//!
//! This pass owns indentation, braces, inline blocks and run-on lines. The grammar then reads one sentence at a time,
//! so a mistake in one never hides a mistake in the next.

use std::collections::VecDeque;

use super::token::{Lexeme, Token};
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::limits;
use crate::source::Span;

/// A sentence or a header, without the `.`, `:` or `then` that ended it.
pub struct Outline<'s> {
    pub lexemes: Vec<Lexeme<'s>>,
    pub span: Span,
    pub block: Option<Vec<Outline<'s>>>,
    /// `Key: value`, which needs no full stop.
    pub is_field: bool,
    pub lacks_stop: bool,
    /// Its mistake is already reported.
    pub broken: bool,
}

/// A line that ends in one of these runs on.
#[rustfmt::skip]
const OPEN_ENDINGS: &[&str] = &[
    "and", "or", "not", "is", "in", "where", "when", "if", "because", "written", "with", "by", "to", "from", "of", ",",
    "+", "-", "*", "/", "%", "=", "+=", "-=", "<", ">", "<=", ">=", "value if", "value then", "value else",
    "that", "saying",
];

/// No sentence starts with one of these, so a line that does belongs to the one above.
#[rustfmt::skip]
const CONTINUATIONS: &[&str] = &[
    "is", "is allowed", "is not allowed", "is necessary", "is exempt", "if able", "then", "and", "or", "where",
    "written", "because", "asking", "is possible", "is not possible", "by", "with", "until",
    "affects", "such", "saying",
    "to", "from", "+", "-", "/", "%", "=", "<", ">", "<=", ">=",
];

pub fn outline<'s>(lexemes: Vec<Lexeme<'s>>, problems: &mut Vec<Diagnostic>) -> Vec<Outline<'s>> {
    let mut layout = Layout { lexemes: lexemes.into(), line_indent: "", braces: 0, depth: 0, problems };
    let mut sentences = Vec::new();
    while let Some(first) = layout.lexemes.front() {
        let indent = first.indent.unwrap_or(layout.line_indent);
        sentences.extend(layout.sentences(Some(indent)));
    }
    sentences
}

/// Tells apart the `if … then … else` that is a value from the one that heads blocks.
#[derive(Default)]
pub struct ValueIfs {
    awaiting_then: usize,
    awaiting_else: usize,
}

impl ValueIfs {
    /// Renames `token` if it belongs to a value. `before` is the sentence so far.
    pub fn mark(&mut self, token: &mut Token, before: &[Lexeme]) {
        let in_value = before.last().is_some_and(|last| !last.token.ends_value() && !last.token.is("else"));
        if token.is("if") && in_value {
            self.awaiting_then += 1;
            *token = Token::Key("value if");
        } else if token.is("then") && self.awaiting_then > 0 {
            self.awaiting_then -= 1;
            self.awaiting_else += 1;
            *token = Token::Key("value then");
        } else if token.is("else") && self.awaiting_else > 0 {
            self.awaiting_else -= 1;
            *token = Token::Key("value else");
        }
    }
}

#[derive(PartialEq)]
enum Ending {
    Stop,
    /// `:`, `then` or `{`: a block must follow.
    Opener,
    LineEnd,
}

struct Layout<'s, 'p> {
    lexemes: VecDeque<Lexeme<'s>>,
    line_indent: &'s str,
    braces: usize,
    depth: usize,
    problems: &'p mut Vec<Diagnostic>,
}

impl<'s> Layout<'s, '_> {
    fn error(&mut self, code: ErrorCode, span: Span, message: &str, help: &str) {
        self.problems.extend(
            (self.problems.len() <= 2 * limits::MISTAKES).then(|| Diagnostic::error(code, span, message).help(help)),
        );
    }

    fn take(&mut self) -> Option<Lexeme<'s>> {
        let lexeme = self.lexemes.pop_front()?;
        self.line_indent = lexeme.indent.unwrap_or(self.line_indent);
        Some(lexeme)
    }

    fn take_key(&mut self, key: &str) -> Option<Lexeme<'s>> {
        self.lexemes.front()?.token.is(key).then(|| self.take())?
    }

    /// The sentences at one indentation, or, given none, those up to a closing brace.
    fn sentences(&mut self, indent: Option<&'s str>) -> Vec<Outline<'s>> {
        let mut sentences = Vec::new();
        let mut misplaced = None;
        while let Some(next) = self.lexemes.front() {
            let (span, own) = (next.span, next.indent);
            if next.token.is("}") {
                if self.braces > 0 {
                    break;
                }
                self.error(
                    ErrorCode::Syntax,
                    span,
                    "this `}` closes nothing",
                    "remove it, or add the `{` that it belongs to",
                );
                self.take();
                continue;
            }
            match (own, indent) {
                (Some(own), Some(expected)) if own == expected || Some(own) == misplaced => {}
                (Some(own), Some(expected)) if expected.starts_with(own) => break,
                (Some(own), Some(expected)) => {
                    misplaced = Some(own);
                    self.report_indent(span, own.starts_with(expected));
                }
                _ => {}
            }
            sentences.push(self.sentence(own.unwrap_or(self.line_indent)));
        }
        sentences
    }

    fn report_indent(&mut self, span: Span, comparable: bool) {
        if comparable {
            let help =
                "line it up with the sentences of its block; only a header, such as `if …:`, takes indented lines";
            self.error(ErrorCode::Syntax, span, "this line's indentation matches no block above it", help);
        } else {
            let help = "indent this line with the same characters as the lines above it";
            self.error(ErrorCode::Syntax, span, "this block mixes tabs and spaces", help);
        }
    }

    /// One sentence and its block, on a line indented by `indent`.
    fn sentence(&mut self, indent: &'s str) -> Outline<'s> {
        let span = self.lexemes.front().map(|first| first.span).unwrap_or_default();
        let mut outline =
            Outline { lexemes: Vec::new(), span, block: None, is_field: false, lacks_stop: false, broken: false };
        if self.depth == limits::NESTING {
            let message = format!("blocks are nested more than {} deep", limits::NESTING);
            self.error(ErrorCode::OverLimit, span, &message, "move the inner part into an operation of its own");
            self.lexemes.clear();
            return Outline { broken: true, ..outline };
        }
        let ending = self.read_words(&mut outline);
        // A full stop after `Event: …` is a harmless slip.
        if ending != Ending::Stop || outline.is_field {
            self.depth += 1;
            outline.block = self.block(indent, ending == Ending::Opener);
            self.depth -= 1;
        }
        outline.lacks_stop = ending == Ending::LineEnd && outline.block.is_none() && !outline.is_field;
        outline
    }

    fn read_words(&mut self, outline: &mut Outline<'s>) -> Ending {
        let mut brackets: Vec<Span> = Vec::new();
        let mut value_ifs = ValueIfs::default();
        let ending = loop {
            let Some(next) = self.lexemes.front_mut() else { break Ending::LineEnd };
            let words = &outline.lexemes;
            if next.indent.is_none() || !words.last().is_some_and(|last| last.token.is(":")) {
                value_ifs.mark(&mut next.token, words);
            }
            if next.indent.is_some() && !words.is_empty() && brackets.is_empty() && !runs_on(words, &next.token) {
                break Ending::LineEnd;
            }
            let lists_in_braces = matches!(&words[..], [a, b, ..] if a.token.is("define") && (b.token.is_any(&["tag", "group", "teams", "layers"]) || matches!(b.token, Token::Word("plays" | "passes" | "categories"))));
            match next.token {
                Token::Key("{") if !lists_in_braces => break Ending::Opener,
                Token::Key("}") if !lists_in_braces || brackets.is_empty() => break Ending::LineEnd,
                Token::Key("else") if !words.is_empty() => break Ending::Stop,
                _ => {}
            }
            let Some(lexeme) = self.take() else { break Ending::LineEnd };
            match lexeme.token {
                Token::Key(".") => break Ending::Stop,
                Token::Key(":") if !outline.is_field && is_field_key(&outline.lexemes) => outline.is_field = true,
                Token::Key(":")
                    if !brackets.is_empty()
                        && self.lexemes.front().is_some_and(|next| next.indent.is_none())
                        && outline.lexemes[0].token.is("define") => {}
                Token::Key(":" | "then") => {
                    self.take_key(":");
                    break Ending::Opener;
                }
                Token::Key("(" | "[" | "{") => brackets.push(lexeme.span),
                Token::Key(")" | "]" | "}") if brackets.pop().is_none() && !outline.broken => {
                    self.error(
                        ErrorCode::Syntax,
                        lexeme.span,
                        "this bracket closes nothing",
                        "remove it, or add the one that opens it",
                    );
                    outline.broken = true;
                }
                Token::Invalid => outline.broken = true,
                _ => {}
            }
            outline.span = outline.span.to(lexeme.span);
            outline.lexemes.push(lexeme);
            if let Some(ending) = self.early_ending(outline) {
                break ending;
            }
        };
        if let Some(&open) = brackets.last().filter(|_| !outline.broken) {
            self.error(ErrorCode::Syntax, open, "this bracket is never closed", "close it before the sentence ends");
            outline.broken = true;
        }
        ending
    }

    /// Headers that need no `:` of their own, and lists that need no full stop.
    fn early_ending(&mut self, outline: &Outline<'s>) -> Option<Ending> {
        let next = self.lexemes.front();
        let is_key = |next: &Lexeme| next.indent.is_none() && matches!(next.token, Token::Name(_));
        let has_inline_field = next.is_some_and(is_key) && self.lexemes.get(1).is_some_and(|after| after.token.is(":"));
        match &outline.lexemes[..] {
            [.., colon] if colon.token.is(":") && outline.is_field && has_inline_field => Some(Ending::Opener),
            [key, _] if outline.is_field && key.token == Token::Name("Rules") => Some(Ending::Opener),
            [only]
                if only.token.is("else") && !next.is_some_and(|next| next.token.is("if") && next.indent.is_none()) =>
            {
                self.take_key(":");
                Some(Ending::Opener)
            }
            [.., last] if last.token.is("}") && !next.is_some_and(|next| next.token.is(",")) => {
                self.take_key(".");
                Some(Ending::Stop)
            }
            _ => None,
        }
    }

    /// Whether a `{ … }` comes next that is only the first of several indented lines.
    fn is_group_among_lines(&self, outer: &str) -> bool {
        let open = self.lexemes.front().filter(|next| next.token.is("{"));
        let Some(own) = open.and_then(|open| open.indent).filter(|own| own.len() > outer.len()) else { return false };
        let mut depth = 0isize;
        let is_inside = |lexeme: &&Lexeme| {
            depth += isize::from(lexeme.token.is("{")) - isize::from(lexeme.token.is("}"));
            depth > 0
        };
        let after = self.lexemes.iter().skip_while(is_inside).nth(1);
        after.is_some_and(|next| next.indent == Some(own) && !next.token.is_any(&["else", "}"]))
    }

    fn block(&mut self, indent: &'s str, opened: bool) -> Option<Vec<Outline<'s>>> {
        if !self.is_group_among_lines(indent)
            && let Some(open) = self.take_key("{")
        {
            self.braces += 1;
            let sentences = self.sentences(None);
            self.braces -= 1;
            if self.take_key("}").is_none() && self.depth < limits::NESTING {
                self.error(ErrorCode::Syntax, open.span, "this `{` is never closed", "end the block with `}`");
            }
            self.take_key(".");
            return Some(sentences);
        }
        let next = self.lexemes.front().filter(|next| !next.token.is("}"));
        match next.map(|next| (next.indent, next.span)) {
            Some((Some(own), _)) if own.len() > indent.len() && own.starts_with(indent) => {
                Some(self.sentences(Some(own)))
            }
            Some((Some(own), span)) if !own.starts_with(indent) && !indent.starts_with(own) => {
                self.report_indent(span, false);
                Some(self.sentences(Some(own)))
            }
            Some((None, _)) if opened => Some(self.inline_block(indent)),
            _ => opened.then(Vec::new),
        }
    }

    fn inline_block(&mut self, indent: &'s str) -> Vec<Outline<'s>> {
        let mut sentences = vec![self.sentence(indent)];
        while let Some(next) = self.lexemes.front().filter(|next| next.indent.is_none() && !next.token.is("}")) {
            let span = next.span;
            if next.token.is("else") {
                let pairs_inside = |last: &Outline| last.lexemes.iter().take(2).any(|lexeme| lexeme.token.is("if"));
                if !sentences.last().is_some_and(pairs_inside) {
                    break;
                }
            } else if sentences.len() == 1 && !sentences[0].broken {
                let help =
                    "put the sentences in `{ … }` or on indented lines, or start a new line if this one stands apart";
                self.error(ErrorCode::Syntax, span, "only one sentence may follow a header on its line", help);
            }
            sentences.push(self.sentence(indent));
        }
        sentences
    }
}

fn runs_on(words: &[Lexeme], next: &Token) -> bool {
    let starts_trigger = |first: &Lexeme| {
        first.token.is_any(&["after", "before", "instead"]) || matches!(first.token, Token::Name("Event" | "Effect"))
    };
    let defines_transition = words.len() > 1 && words[0].token.is("define") && words[1].token.is("transition");
    let opens_list = words[0].token.is("define") && next.is("{");
    words.last().is_some_and(|last| last.token.is_any(OPEN_ENDINGS))
        || next.is_any(CONTINUATIONS)
        // These are no keywords, and may start a sentence of a game's own.
        || matches!(next, Token::Word("logged" | "silent")) && words.get(1).is_some_and(|word| word.token.is("operation"))
        || next.is_any(&["value then", "value else"])
        || (next.is("when") && (starts_trigger(&words[0]) || defines_transition))
        || opens_list
}

/// `Key` or `Card (2)`, and then perhaps `for each …`.
fn is_field_key(words: &[Lexeme]) -> bool {
    let tokens: Vec<&Token> =
        words.iter().take(5).map(|lexeme| &lexeme.token).take_while(|token| !token.is("for")).collect();
    tokens[..] != [&Token::Name("Effect")]
        && matches!(tokens[..], [Token::Name(_)] | [Token::Name(_), Token::Key("("), Token::Number(_), Token::Key(")")])
}
