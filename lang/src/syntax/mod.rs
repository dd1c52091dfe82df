//! Text to a syntax tree: `lexer`, then `layout`, then the LALRPOP grammar on each sentence.

pub mod ast;
mod layout;
pub(crate) mod lexer;
mod slips;
pub(crate) mod token;
mod yielding;

lalrpop_util::lalrpop_mod!(
    // The generated stack holds every kind of node in one enum.
    #[allow(clippy::large_enum_variant)]
    grammar,
    "/syntax/grammar.rs"
);

use ast::{Expr, Sentence, SentenceKind};
use layout::{Outline, ValueIfs};
pub use lexer::QUOTES;
pub use slips::{BUILT_IN_SENTENCES, HISTORY};
pub use token::are_own_words;
use token::{Lexeme, Token, is_keyword};
use yielding::fuse;
pub(crate) use yielding::settle_sentences;
pub use yielding::{LOCAL, NEW_OBJECTS, YIELDING};

use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::ids::FileId;
use crate::limits;
use crate::source::Span;

/// One parsed file of a game.
#[derive(Clone)]
pub(crate) struct Module {
    pub file: FileId,
    pub parsed: Parsed,
    /// Importers come before what they import: the order in which triggers run.
    pub precedence: usize,
    /// The files that it imports, directly or not.
    pub builds_on: Vec<FileId>,
}

/// One parsed file.
#[derive(Clone, Debug, Default)]
pub struct Parsed {
    pub sentences: Vec<Sentence>,
    pub comments: Vec<Span>,
    /// Every quoted text, so that each has an id before any sentence is checked.
    pub texts: Vec<String>,
    pub words: usize,
    /// Whether it was too long, or had too many mistakes, to be read to its end.
    pub is_given_up: bool,
}

pub fn parse_file(file: FileId, text: &str, problems: &mut Vec<Diagnostic>) -> Parsed {
    let lexed = lexer::lex(text, Span::new(file, 0..text.len()), problems);
    let texts = lexed.lexemes.iter().filter_map(|lexeme| match &lexeme.token {
        Token::Text(text) => Some(text.clone()),
        _ => None,
    });
    let texts = texts.collect();
    let (words, most) = (lexed.lexemes.len(), problems.len() + limits::MISTAKES);
    let outlines = layout::outline(lexed.lexemes, problems);
    let sentences = parse_block(outlines, false, most, problems);
    Parsed {
        sentences,
        comments: lexed.comments,
        texts,
        words,
        is_given_up: lexed.is_given_up || problems.len() >= most,
    }
}

/// It stops once there are `most` problems.
fn parse_block(outlines: Vec<Outline>, in_bot: bool, most: usize, problems: &mut Vec<Diagnostic>) -> Vec<Sentence> {
    outlines
        .into_iter()
        .map_while(|outline| (problems.len() < most).then(|| parse_sentence(outline, in_bot, most, problems)))
        .collect()
}

/// Parses the one value or condition that `span` covers in `text`. A final full stop is allowed.
pub fn parse_expr(text: &str, span: Span, problems: &mut Vec<Diagnostic>) -> Option<Expr> {
    let mut lexemes: Vec<Lexeme> = Vec::new();
    let mut value_ifs = ValueIfs::default();
    for mut lexeme in Some(lexer::lex(text, span, problems)).filter(|lexed| !lexed.is_given_up)?.lexemes {
        value_ifs.mark(&mut lexeme.token, &lexemes);
        lexemes.push(lexeme);
    }
    lexemes.pop_if(|last| last.token.is("."));
    if lexemes.iter().any(|lexeme| lexeme.token == Token::Invalid) || too_long(&lexemes, span, problems) {
        return None;
    }
    let parsed = grammar::ExprParser::new().parse(span.file, lexemes.iter().map(located));
    parsed.map_err(|error| problems.push(slips::explain(&error, &lexemes, span, None))).ok()
}

/// The capitalised names that a file uses.
pub fn names_in(text: &str) -> Vec<&str> {
    let lexed = lexer::lex(text, Span::new(FileId(0), 0..text.len()), &mut Vec::new());
    lexed
        .lexemes
        .iter()
        .filter_map(|lexeme| if let Token::Name(name) = lexeme.token { Some(name) } else { None })
        .collect()
}

/// The names that follow `.Type is` or `.Type is not` in a file.
pub(crate) fn types_named_in(text: &str) -> Vec<&str> {
    let lexemes = lexer::lex(text, Span::new(FileId(0), 0..text.len()), &mut Vec::new()).lexemes;
    let tests = (0..lexemes.len()).filter(|&at| matches!(lexemes[at].token, Token::Member("Type")));
    let name_after = |at: usize| {
        let mut next = lexemes[at + 1..].iter().take(3);
        next.find_map(|lexeme| if let Token::Name(name) = lexeme.token { Some(name) } else { None })
    };
    tests.filter_map(name_after).collect()
}

/// Whether a file has a scenario, even one with mistakes in it.
pub fn has_scenario(text: &str) -> bool {
    let text = &*crate::source::normal_form(text);
    let lexed = lexer::lex(text, Span::new(FileId(0), 0..text.len()), &mut Vec::new());
    lexed.lexemes.iter().any(|lexeme| lexeme.token.is("scenario"))
}

fn located<'s>(lexeme: &Lexeme<'s>) -> (usize, Token<'s>, usize) {
    (lexeme.span.start as usize, lexeme.token.clone(), lexeme.span.end as usize)
}

fn too_long(lexemes: &[Lexeme], span: Span, problems: &mut Vec<Diagnostic>) -> bool {
    let is_operator =
        |lexeme: &&Lexeme| matches!(lexeme.token, Token::Key(_) | Token::Member(_)) && !lexeme.token.is(",");
    let excess = lexemes.iter().filter(is_operator).nth(limits::OPERATORS).is_some();
    if excess {
        let message = format!("this sentence has more than {} operators", limits::OPERATORS);
        let start = Span { end: span.start + 1, ..span };
        problems.push(
            Diagnostic::error(ErrorCode::OverLimit, start, message)
                .help("split it up with `let` or computed properties"),
        );
    }
    excess
}

fn parse_sentence(mut outline: Outline, in_bot: bool, most: usize, problems: &mut Vec<Diagnostic>) -> Sentence {
    let span = outline.span;
    if in_bot {
        mark_advice(&mut outline.lexemes);
    }
    let kind = parse_words(&outline, problems).unwrap_or_else(|| SentenceKind::Broken(introduced_names(&outline)));
    if outline.lacks_stop && !matches!(kind, SentenceKind::Broken(_)) && !kind.needs_block() {
        problems.push(slips::missing_stop(&outline.lexemes, span));
    }
    if matches!(&kind, SentenceKind::Field(field) if !matches!(&*field.key.text, "Rules" | "Event")) {
        // Its lines are keys, which take no full stop. One that is not a key is reported for that.
        outline.block.iter_mut().flatten().for_each(|line| line.lacks_stop = false);
    }
    let opens_bot = matches!(&outline.lexemes[..], [first, second, ..] if first.token.is("define") && second.token == Token::Word("bot"));
    let block = outline.block.take().map(|block| parse_block(block, in_bot || opens_bot, most, problems));
    let sentence = Sentence { kind, span, block };
    problems.extend(slips::misplaced_block(&sentence));
    problems.extend(slips::lower_case_property(&sentence));
    sentence
}

/// These open a sentence only under `define bot`, so a game may use them in `written` sentences of its own.
const ADVICE: &[&str] = &["prefer", "avoid", "score"];

fn mark_advice(lexemes: &mut Vec<Lexeme>) {
    if let Some(Lexeme { token: Token::Word(word), .. }) = lexemes.first()
        && let Some(key) = ADVICE.iter().find(|key| *key == word)
    {
        fuse(lexemes, &[key, "highest"]);
    }
}

fn parse_words(outline: &Outline, problems: &mut Vec<Diagnostic>) -> Option<SentenceKind> {
    if outline.broken || too_long(&outline.lexemes, outline.span, problems) {
        return None;
    }
    if outline.lexemes.is_empty() && outline.block.is_some() {
        return Some(SentenceKind::Braces);
    }
    if let Some(marked) = yielding::marked(&outline.lexemes).filter(|_| outline.block.is_none() && !outline.is_field) {
        return parse_yielding(outline, &marked, problems);
    }
    let after = |key| std::iter::once(marker(key, outline.span)).chain(outline.lexemes.iter().cloned()).collect();
    let marked = if outline.is_field {
        with_local_keywords(after("field"))
    } else if outline.block.is_some() && outline.lexemes[0].token == Token::Name("Effect") {
        after("card option")
    } else if is_phrase(outline) {
        mark_phrase(&outline.lexemes, outline.span)
    } else {
        with_local_keywords(outline.lexemes.clone())
    };
    let parsed = grammar::SentenceParser::new().parse(outline.span.file, marked.iter().map(located));
    parsed.map_err(|error| problems.push(slips::explain(&error, &outline.lexemes, outline.span, Some(outline)))).ok()
}

/// A game may have its own sentence in the same words, so both readings are kept.
fn parse_yielding(outline: &Outline, marked: &[Lexeme], problems: &mut Vec<Diagnostic>) -> Option<SentenceKind> {
    let parse = |lexemes: &[Lexeme]| {
        let parsed = grammar::SentenceParser::new().parse(outline.span.file, lexemes.iter().map(located));
        parsed.map_err(|error| slips::explain(&error, lexemes, outline.span, Some(outline)))
    };
    let own = is_phrase(outline).then(|| parse(&mark_phrase(&outline.lexemes, outline.span)).ok()).flatten();
    match (parse(marked), own) {
        (Ok(kind), Some(SentenceKind::Phrase(phrase))) => Some(SentenceKind::Either(phrase, Box::new(kind))),
        (Ok(kind), _) | (_, Some(kind)) => Some(kind),
        (Err(mistake), None) => {
            problems.push(mistake);
            None
        }
    }
}

/// These are keywords only after `define`.
pub const DEFINED: &[&str] = &[
    "bot",
    "categories",
    "evaluation",
    "fallback",
    "function",
    "layout",
    "passes",
    "pause",
    "phases",
    "phrase",
    "plays",
    "pronoun",
    "section",
    "sort",
    "winners",
];

/// Some words are keywords in one sentence only, so that a game may use them in a `written` sentence of its own.
fn with_local_keywords(mut lexemes: Vec<Lexeme>) -> Vec<Lexeme> {
    let tokens: Vec<&Token> = lexemes.iter().map(|lexeme| &lexeme.token).collect();
    match tokens.strip_prefix(&[&Token::Key("given")]).unwrap_or(&tokens) {
        [Token::Key("import"), Token::Key("cards"), ..] => fuse(&mut lexemes, &["tab", "ignoring"]),
        [Token::Key("import"), ..] => fuse(&mut lexemes, &["decks"]),
        [Token::Key("define"), Token::Key("zone"), ..] => {
            let traits = ["dealt", "middle", "all one place", "in piles", "from a deck list", "face down", "called"];
            fuse(&mut lexemes, &traits)
        }
        [Token::Key("define" | "redefine"), Token::Key("operation"), ..] => {
            fuse(&mut lexemes, &["logged", "silent"]);
            // A property's traits follow commas, so one is typed here too.
            if let Some(at) = lexemes.windows(2).position(|two| two[0].token.is(",") && two[1].token.is("silent")) {
                lexemes.remove(at);
            }
        }
        [Token::Key("define" | "redefine"), Token::Key("property"), ..] => fuse(&mut lexemes, &["called", "silent"]),
        [Token::Key("expect"), ..] => fuse(&mut lexemes, &["no", "message", "warning", "line", "why", "says"]),
        [Token::Key("after" | "before" | "instead" | "field"), ..] => {
            fuse(&mut lexemes, &["one or more", "becomes true", "changes"])
        }
        [Token::Key("add"), Token::Key("rule"), ..] => fuse(&mut lexemes, &["for as long as", "leaves"]),
        [.., Token::Word("gains")] => fuse(&mut lexemes, &["gains"]),
        [Token::Name(_), Token::Key("("), ..] => fuse(&mut lexemes, &["does not trigger", "triggers", "twice"]),
        [Token::Key("define" | "redefine"), Token::Word(word), ..] if DEFINED.contains(word) => {
            let at = usize::from(lexemes[0].token.is("given")) + 1;
            lexemes[at].token = Token::Key(word);
            if lexemes[at].token.is("fallback") {
                fuse(&mut lexemes, &["phrase"])
            } else if lexemes[at].token.is("layout") {
                fuse(&mut lexemes, &["sorted by"])
            }
        }
        [Token::Name("ActivePlayer"), .., Token::Word("out"), Token::Key("of"), Token::Word("turn")] => {
            let first = lexemes.len() - 3;
            lexemes.truncate(first + 1);
            lexemes[first].token = Token::Key("out of turn");
        }
        _ => {}
    }
    lexemes
}

fn marker(key: &str, at: Span) -> Lexeme<'_> {
    Lexeme { token: Token::Key(key), span: Span { end: at.start, ..at }, indent: None }
}

/// Each token with the number of brackets open before it.
fn with_depth<'a, 's>(lexemes: &'a [Lexeme<'s>]) -> impl Iterator<Item = (usize, &'a Lexeme<'s>)> {
    lexemes.iter().scan(0usize, |depth, lexeme| {
        let before = *depth;
        *depth = (before + usize::from(lexeme.token.is_any(&["(", "["])))
            .saturating_sub(usize::from(lexeme.token.is_any(&[")", "]"])));
        Some((before, lexeme))
    })
}

/// Words that start only the language's own sentences.
pub const STRUCTURAL: &[&str] =
    &["define", "redefine", "import", "given", "do", "expect", "let", "if", "when", "while"];

/// A sentence with words of its own can only be one that an operation declared with `written`.
fn is_phrase(outline: &Outline) -> bool {
    let outer = with_depth(&outline.lexemes).filter(|(depth, _)| *depth == 0).map(|(_, lexeme)| &lexeme.token);
    let words = outer.take_while(|token| !token.is("where")).filter_map(|token| match *token {
        Token::Word(word) => Some(word),
        Token::Key(word) => (is_keyword(word) && !token.ends_value()).then_some(word),
        _ => None,
    });
    let is_other = |(depth, Lexeme { token, .. }): (usize, &Lexeme)| {
        depth == 0 && token.is("=")
            || token.is_any(&["+=", "-="])
            || matches!(token, Token::Key(key) if key.starts_with("is "))
    };
    let starts_other = match &outline.lexemes[..] {
        [name, open, ..] if matches!(name.token, Token::Name(_)) && open.token.is("(") => {
            name.span.end == open.span.start
        }
        [Lexeme { token: Token::Name(name), .. }, ..] => STRUCTURAL.contains(&&*name.to_lowercase()),
        [first, ..] => first.token.is_any(STRUCTURAL) || first.token.is_any(ADVICE),
        [] => true,
    };
    outline.block.is_none()
        && !starts_other
        && !with_depth(&outline.lexemes).any(is_other)
        && are_own_words(&words.collect::<Vec<_>>())
}

/// Turns a phrase's keywords into plain words, and marks where each value starts.
fn mark_phrase<'s>(lexemes: &[Lexeme<'s>], span: Span) -> Vec<Lexeme<'s>> {
    let mut marked = vec![marker("phrase", span)];
    let mut in_where = false;
    for (depth, lexeme) in with_depth(lexemes) {
        let mut lexeme = lexeme.clone();
        in_where |= depth == 0 && lexeme.token.is("where");
        if depth == 0 && !in_where {
            let last = &marked[marked.len() - 1];
            let starts_value = match lexeme.token {
                Token::Key(word) if is_keyword(word) && !lexeme.token.ends_value() => {
                    lexeme.token = Token::Word(word);
                    false
                }
                Token::Word(_) | Token::Member(_) => false,
                _ if marked.len() == 1 || matches!(last.token, Token::Word(_)) => true,
                Token::Key("(" | "[") => last.token.ends_value() && last.span.end < lexeme.span.start,
                _ => last.token.ends_value() && lexeme.token.ends_value(),
            };
            if starts_value {
                marked.push(marker("value", lexeme.span));
            }
        }
        marked.push(lexeme);
    }
    marked
}

fn introduced_names(outline: &Outline) -> Vec<String> {
    let names = outline.lexemes.iter().filter_map(|lexeme| match &lexeme.token {
        Token::Name(name) | Token::Member(name) => Some((*name).to_owned()),
        Token::Text(text) => Some(text.clone()),
        Token::Word(word) => Some(crate::english::capitalised(word)),
        _ => None,
    });
    names.collect()
}
