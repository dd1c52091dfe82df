//! What the word at a place stands for. States, zones and operations may share a name, and the words around it decide.

use super::built_in::note;
use super::{Kind, Survey, Symbol, lexemes};
use crate::english::singulars;
use crate::ids::FileId;
use crate::source::{Sources, Span};
use crate::syntax::ast::{Import, Name, Operation, PhrasePart, Sentence, SentenceKind};
use crate::syntax::token::{Lexeme, Token};

/// Of a longer declaration, a hover shows only the start.
const MOST_LINES: usize = 16;

impl Survey {
    /// The word's own place, and its declarations. There are several if the words around it do not settle which.
    pub fn meaning(&self, files: &dyn Sources, file: FileId, offset: usize) -> Option<(Span, Vec<Symbol>)> {
        let (text, place) = (&*self.sources.file(file).text, Span::new(file, offset..offset));
        let around = self.around(place);
        let sentence = *around.last()?;
        let mut words = lexemes(text, Span::new(file, 0..text.len()));
        let mut at = word_at(&words, place)?;
        if let Some(hole) = hole_at(text, &words[at], offset) {
            words = lexemes(text, hole);
            at = word_at(&words, place)?;
        }
        let found = match (&words[at].token, &sentence.kind) {
            (_, SentenceKind::Import { target, .. }) if let Some(import) = self.imported(files, target, place) => {
                vec![import]
            }
            (Token::Word(_) | Token::Key(_), SentenceKind::Phrase(parts) | SentenceKind::Either(parts, _)) => {
                self.written_as(parts)
            }
            (Token::Text(name), _) => self.first_of(name, &[Kind::Card, Kind::Rule]),
            (Token::Member(name), _) => {
                self.member(name, words[..at].last().map(|subject| self.sources.text(subject.span)))
            }
            (Token::Name(name), _) => self.name(name, &words, at, &around),
            _ => Vec::new(),
        };
        let name = self.sources.text(words[at].span).trim_start_matches('.');
        let built_in = || {
            note(name).map(|_| {
                vec![Symbol {
                    name: name.to_owned(),
                    kind: Kind::Keyword,
                    holder: None,
                    detail: name.to_owned(),
                    span: None,
                }]
            })
        };
        Some((words[at].span, Some(found).filter(|found| !found.is_empty()).or_else(built_in)?))
    }

    /// A symbol's declaration as it is written, and the comment above it, or at the head of its file.
    pub fn declaration(&self, symbol: &Symbol) -> (String, String) {
        let Some(span) = symbol.span else {
            return (symbol.detail.clone(), note(&symbol.name).unwrap_or("Built in.").to_owned());
        };
        let (text, around) = (&*self.sources.file(span.file).text, self.around(span));
        let is_comment = |line: &&str| line.trim_start().starts_with("//");
        let plain =
            |line: &str| line.trim_start().trim_start_matches('/').strip_prefix(' ').unwrap_or_default().to_owned();
        let sentence = if symbol.kind == Kind::Card { around.first() } else { around.last() };
        let Some(sentence) = sentence.filter(|_| symbol.kind != Kind::File) else {
            return (text.lines().take_while(is_comment).collect::<Vec<_>>().join("\n"), String::new());
        };
        let shown = if symbol.kind == Kind::Local { sentence.span } else { sentence.extent() };
        let start = text[..shown.start as usize].rfind('\n').map_or(0, |at| at + 1);
        let indent = &text[start..text.len() - text[start..].trim_start().len()];
        let end = text[shown.end as usize..].find('\n').map_or(text.len(), |at| shown.end as usize + at);
        let lines = text[start..end].lines().take(MOST_LINES).map(|line| line.strip_prefix(indent).unwrap_or(line));
        let mut comment: Vec<String> = text[..start].lines().rev().take_while(is_comment).map(plain).collect();
        comment.reverse();
        (lines.collect::<Vec<_>>().join("\n"), comment.join("\n"))
    }

    fn imported(&self, files: &dyn Sources, import: &Import, place: Span) -> Option<Symbol> {
        let (Import::File(name) | Import::Sheet(name, _) | Import::Standard(name)) = import;
        let source = match import {
            _ if place.start > name.span.end => None,
            Import::Standard(_) => files.bundle(&name.text),
            Import::Sheet(name, clauses) => {
                files.file(&crate::sheets::path(name, clauses).ok()?, Some(&self.sources.file(place.file).key)).ok()
            }
            Import::File(_) => files.file(&name.text, Some(&self.sources.file(place.file).key)).ok(),
        }?;
        let span = Some(Span::new(self.file(&source.key)?, 0..0));
        Some(Symbol { name: name.text.clone(), kind: Kind::File, holder: None, detail: source.name, span })
    }

    /// The symbols of this name, of the first of these kinds that has any.
    fn first_of(&self, name: &str, kinds: &[Kind]) -> Vec<Symbol> {
        let of_kind =
            |kind: &Kind| self.symbols.iter().filter(|own| own.kind == *kind && own.name == name).cloned().collect();
        kinds.iter().map(of_kind).find(|found: &Vec<Symbol>| !found.is_empty()).unwrap_or_default()
    }

    fn member(&self, name: &str, subject: Option<&str>) -> Vec<Symbol> {
        let subject = subject.unwrap_or_default().trim_start_matches('.');
        let kinds = if matches!(subject, "General" | "*") { [Kind::Zone; 2] } else { [Kind::Property, Kind::Zone] };
        let mut found = self.first_of(name, &kinds);
        let is_held_by = |symbol: &Symbol, holder: &str| symbol.holder.as_deref() == Some(holder);
        if found.iter().any(|symbol| is_held_by(symbol, subject)) {
            found.retain(|symbol| is_held_by(symbol, subject));
        } else if found.len() > 1 {
            found.retain(|symbol| !is_held_by(symbol, "State"));
        }
        found
    }

    fn name(&self, name: &str, words: &[Lexeme], at: usize, around: &[&Sentence]) -> Vec<Symbol> {
        let (own, next) = (words[at].span, words.get(at + 1));
        let declared = self.symbols.iter().find(|symbol| symbol.span.is_some_and(|span| span == own));
        if let Some(symbol) = declared {
            return vec![symbol.clone()];
        }
        if next.is_some_and(|next| next.token.is("(") && next.span.start == own.end) {
            return self.first_of(name, &[Kind::Operation, Kind::Relation, Kind::Function, Kind::Zone]);
        }
        if next.is_some_and(|next| next.token.is(":")) && words[at].indent.is_some() {
            return self.first_of(name, &[Kind::Property, Kind::Type]);
        }
        let earlier =
            || words[..at].iter().rev().take_while(|word| around.last().is_some_and(|it| it.span.contains(word.span)));
        let opens_state = |word: &Lexeme| {
            word.token.is_any(&["transition", "during", "state", "until", "group", "resets"])
                || matches!(
                    word.token,
                    Token::Word("phases")
                        | Token::Name("Transition" | "BeforeEnd")
                        | Token::Member("GameState" | "Since")
                )
        };
        let first = match earlier().next().map(|word| &word.token) {
            Some(Token::Key(":")) => Kind::Operation,
            _ if earlier().any(opens_state) => Kind::State,
            _ if earlier().any(|word| word.token.is("zone")) => Kind::Zone,
            _ => Kind::Option,
        };
        let local = locals(around, own)
            .into_iter()
            .rfind(|local| local.name == name || singulars(&local.name).iter().any(|one| one == name));
        let local = local.or_else(|| self.parameter(name, around));
        let kinds = [first, Kind::Option, Kind::Tag, Kind::State, Kind::Type, Kind::Zone, Kind::Operation];
        let is_key_value =
            matches!(around.last().map(|it| &it.kind), Some(SentenceKind::Field(field)) if field.key.text != "Event");
        local.map_or_else(|| self.first_of(name, &kinds[usize::from(is_key_value)..]), |local| vec![local])
    }

    /// Of the innermost operation that these sentences name.
    fn parameter(&self, name: &str, around: &[&Sentence]) -> Option<Symbol> {
        let called = |sentence: &&Sentence| crate::syntax::names_in(self.sources.text(sentence.span));
        let own = |called: &str| {
            self.operations().find(|own| own.name.text == called)?.parameters.iter().find(|own| own.name.text == name)
        };
        around.iter().rev().flat_map(called).find_map(own).map(|parameter| local(&parameter.name))
    }

    pub(super) fn operations(&self) -> impl Iterator<Item = &Operation> {
        self.modules.iter().flat_map(|module| &module.parsed.sentences).filter_map(|sentence| match &sentence.kind {
            SentenceKind::Operation(operation) => Some(&**operation),
            _ => None,
        })
    }

    fn written_as(&self, parts: &[PhrasePart]) -> Vec<Symbol> {
        let typed =
            || parts.iter().filter_map(|part| if let PhrasePart::Word(word) = part { Some(&*word.text) } else { None });
        let fits = |written: &Name| {
            written
                .text
                .split_whitespace()
                .filter(|word| !word.starts_with('{'))
                .eq(typed().filter(|word| *word != "again"))
        };
        let operations = self.operations().filter(|operation| operation.written.iter().any(fits));
        operations.flat_map(|operation| self.first_of(&operation.name.text, &[Kind::Operation])).collect()
    }
}

/// The names that the outermost of these sentences has bound by `place`, in order.
pub fn locals(around: &[&Sentence], place: Span) -> Vec<Symbol> {
    let mut names: Vec<&Name> = Vec::new();
    // A card or a `rule` holds several effects, each with names of its own.
    let starts_effect = |sentence: &&&Sentence| match &sentence.kind {
        SentenceKind::Field(field) => field.key.text == "Event",
        kind => {
            matches!(kind, SentenceKind::Trigger { .. } | SentenceKind::CardOption { .. } | SentenceKind::Operation(_))
        }
    };
    around.iter().find(starts_effect).or(around.first()).into_iter().for_each(|effect| {
        effect.walk(&mut |sentence| match &sentence.kind {
            SentenceKind::Let { name, .. } | SentenceKind::For { name, .. } | SentenceKind::Take { name, .. } => {
                names.push(name)
            }
            SentenceKind::Continuous { each, .. } => names.extend(each.iter().map(|(name, _)| name)),
            SentenceKind::Create(create) => names.extend(&create.name),
            SentenceKind::Function { parameters, .. } => names.extend(parameters.iter().map(|own| &own.name)),
            SentenceKind::Operation(operation) => names.extend(operation.parameters.iter().map(|own| &own.name)),
            _ => names.extend(sentence.selection().map(|selection| &selection.name)),
        });
    });
    names.into_iter().filter(|name| name.span.start <= place.start).map(local).collect()
}

fn local(name: &Name) -> Symbol {
    Symbol {
        name: name.text.clone(),
        kind: Kind::Local,
        holder: None,
        detail: name.text.clone(),
        span: Some(name.span),
    }
}

/// A cursor at the end of a word is on it, unless another word starts there.
fn word_at(words: &[Lexeme], place: Span) -> Option<usize> {
    let is_mark = |word: &Lexeme| matches!(word.token, Token::Key(key) if !key.starts_with(char::is_alphabetic));
    words.iter().rposition(|word| word.span.contains(place) && !is_mark(word))
}

/// The inside of the `{…}` around `offset`, in a quoted text.
pub fn hole_at(text: &str, word: &Lexeme, offset: usize) -> Option<Span> {
    let Token::Text(_) = word.token else { return None };
    let (start, end) = (word.span.start as usize, word.span.end as usize);
    let open = start + text.get(start..offset)?.rfind(['{', '}']).filter(|&at| text[start + at..].starts_with('{'))?;
    Some(Span::new(word.span.file, open + 1..offset + text.get(offset..end)?.find('}')?))
}
