//! The sentences that a phrase stands for, kept as their words so that gaps can be filled in.

use crate::english::on_one_line;
use crate::source::{SourceMap, Span};
use crate::syntax::ast::{ExprKind, PhrasePart, Sentence, SentenceKind as Kind};
use crate::syntax::lexer::lex;
use crate::syntax::token::Token;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Name,
    /// Its text has the dot.
    Member,
    /// Its text has no quotes.
    Text,
    Other,
}

#[derive(Clone, Debug)]
pub struct Piece {
    pub text: String,
    pub class: Class,
    pub follows_space: bool,
}

impl Piece {
    pub fn is(&self, word: &str) -> bool {
        self.class == Class::Other && self.text == word
    }

    pub fn name(&self) -> Option<&str> {
        (self.class == Class::Name).then_some(&self.text)
    }
}

#[derive(Clone, Debug)]
pub struct Line {
    /// None, for `{ … }` with no header.
    pub pieces: Vec<Piece>,
    pub block: Option<Vec<Line>>,
    /// Whether it is `Key: …`.
    pub is_field: bool,
}

impl Line {
    /// Stands in for a sentence whose words are worked out already.
    pub const PLAIN: Line = Line { pieces: Vec::new(), block: None, is_field: false };
}

pub fn pieces(span: Span, sources: &SourceMap) -> Vec<Piece> {
    let (mut end, lexed) = (span.start, lex(&sources.file(span.file).text, span, &mut Vec::new()));
    let mut pieces = Vec::new();
    for lexeme in lexed.lexemes {
        let (text, class) = match lexeme.token {
            Token::Name(name) => (name.to_owned(), Class::Name),
            Token::Member(name) => (format!(".{name}"), Class::Member),
            // After `Name:`, a gap has been taken for text.
            Token::Text(text) if text == sources.text(lexeme.span) && text.chars().all(char::is_alphanumeric) => {
                (text, Class::Name)
            }
            Token::Text(text) => (text, Class::Text),
            Token::Key(word) => (word.to_owned(), Class::Other),
            _ => (on_one_line(sources.text(lexeme.span)), Class::Other),
        };
        pieces.push(Piece { text, class, follows_space: lexeme.span.start > end });
        end = lexeme.span.end;
    }
    pieces
}

/// A header's block. Braces around it are kept, since they end what it says of pronouns.
pub fn block(header: &Sentence, sources: &SourceMap) -> Vec<Line> {
    let (own, first) = (lines(header.children(), sources), header.children().first());
    let opening =
        first.map(|first| pieces(Span { start: header.span.end, end: first.span.start, ..first.span }, sources));
    if opening.is_some_and(|opening| opening.iter().any(|piece| piece.is("{"))) {
        return vec![Line { block: Some(own), ..Line::PLAIN }];
    }
    own
}

pub fn lines(sentences: &[Sentence], sources: &SourceMap) -> Vec<Line> {
    let line = |sentence: &Sentence| Line {
        pieces: if matches!(sentence.kind, Kind::Braces) { Vec::new() } else { pieces(sentence.span, sources) },
        block: sentence.block.as_ref().map(|_| block(sentence, sources)),
        is_field: matches!(sentence.kind, Kind::Field(_)),
    };
    sentences.iter().map(line).collect()
}

pub fn walk<'a>(lines: &'a [Line], visit: &mut impl FnMut(&'a Line)) {
    for line in lines {
        visit(line);
        walk(line.block.as_deref().unwrap_or_default(), visit);
    }
}

/// How many brackets are open before each piece.
pub fn depths(pieces: &[Piece]) -> impl Iterator<Item = (usize, &Piece)> {
    pieces.iter().scan(0usize, |depth, piece| {
        let before = *depth;
        *depth = (before + usize::from(piece.is("(") || piece.is("[")))
            .saturating_sub(usize::from(piece.is(")") || piece.is("]")));
        Some((before, piece))
    })
}

/// The names that these sentences bind. The last word of a `written` sentence is one if `is_new`, as in `draws 2 Cards`.
pub fn binders(sentences: &[Sentence], lines: &[Line], is_new: impl Fn(&str) -> bool) -> Vec<String> {
    let mut names: Vec<&str> = Vec::new();
    for outer in sentences {
        outer.walk(&mut |sentence| match &sentence.kind {
            Kind::Let { name, .. } | Kind::For { name, .. } | Kind::Take { name, .. } => names.push(&name.text),
            Kind::Continuous { each, .. } => names.extend(each.iter().map(|(name, _)| &*name.text)),
            Kind::Create(create) => names.extend(create.name.iter().map(|name| &*name.text)),
            Kind::Phrase(parts) => {
                if let Some(PhrasePart::Value(last)) = parts.last()
                    && let ExprKind::Name(name) = &last.kind
                {
                    names.extend(is_new(name).then_some(&**name));
                }
            }
            _ => names.extend(sentence.selection().map(|selection| &*selection.name.text)),
        });
    }
    walk(lines, &mut |line| {
        for (at, piece) in line.pieces.iter().enumerate().skip(2) {
            let (second, first, next) = (&line.pieces[at - 2], &line.pieces[at - 1], line.pieces.get(at + 1));
            let names_element =
                second.class == Class::Member && first.is("(") && next.is_some_and(|next| next.is("where"))
                    || second.is("for") && first.is("each")
                    || second.is("find") && first.is("all");
            names.extend(piece.name().filter(|_| names_element));
        }
    });
    names.sort_unstable();
    names.dedup();
    names.into_iter().map(str::to_owned).collect()
}

/// Whether a search in these lines would take `name` for its own element.
pub fn is_searched(lines: &[Line], name: &str) -> bool {
    const SEARCHES: [&str; 11] = [
        ".Count",
        ".Contains",
        ".Sum",
        ".Max",
        ".Min",
        ".Highest",
        ".Lowest",
        ".Distinct",
        ".Each",
        ".Sorted",
        ".Groups",
    ];
    let mut found = false;
    walk(lines, &mut |Line { pieces, .. }| {
        let is_selection =
            pieces.iter().any(|piece| ["picks", "targets", "find", "for"].iter().any(|word| piece.is(word)));
        let mut within: Option<usize> = None;
        for (at, (depth, piece)) in depths(pieces).enumerate() {
            within = within.filter(|least| depth >= *least);
            let opens = piece.is("(") && at > 0 && SEARCHES.contains(&&*pieces[at - 1].text);
            let names_own = pieces.get(at + 2).is_some_and(|after| after.is("where"));
            let filters = piece.is("where") && !is_selection && at > 0 && pieces[at - 1].class == Class::Member;
            within = within.or((opens && !names_own).then_some(depth + 1)).or(filters.then_some(depth));
            found |= within.is_some() && piece.name() == Some(name);
        }
    });
    found && ["Card", "Player", "Zone", "Number", "Set"].contains(&name)
}
