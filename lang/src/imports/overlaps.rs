//! Names that two bundles share without any error, though neither designer may know of the other.
//!
//! The language lets a later file replace a bot or add to a rule's name. That is meant if the file imports the earlier
//! one, or is laid over the game. Between strangers it gives a game that nobody wrote, so it is a warning.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::Modules;
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::ids::FileId;
use crate::source::{SourceMap, Span};
use crate::syntax::ast::{ExprKind, Name, Sentence, SentenceKind as Kind, Verdict, Vocabulary, ZoneTrait};

/// So many of the files that share one name are compared, since each is compared with all the others.
const MOST_COMPARED: usize = 8;
/// A card's later block adds to these, and replaces its other values.
const ADDED_TO: [&str; 4] = ["Name", "Category", "Rules", "Event"];

/// How a sentence names a rule.
#[derive(Clone, Copy, PartialEq)]
enum Mention {
    Declares,
    Removes,
    RemovesInPlay,
    Exempts,
}

/// Where each name stands, in the order in which the files are read. A file has at most one place in a list.
#[derive(Default)]
struct Places<'m> {
    /// By what a message calls them.
    replaced: BTreeMap<String, Vec<Span>>,
    rules: BTreeMap<&'m str, Vec<(Mention, Span)>>,
    states: BTreeMap<&'m str, Vec<Span>>,
    /// The options, shared zones and tags, each of which a bare name can stand for, with what they are called.
    values: BTreeMap<&'m str, Vec<(&'static str, Span)>>,
    groups: BTreeSet<&'m str>,
    games: BTreeSet<FileId>,
}

fn note(places: &mut Vec<Span>, span: Span) {
    if places.last().is_none_or(|last| last.file != span.file) {
        places.push(span);
    }
}

/// A phrase's words and the sorts of its gaps. A gap's own name makes no difference.
fn wording(text: &str) -> String {
    let gap = |part: &str| match part.split_once('}') {
        Some((inside, rest)) => {
            format!("{{{}}}{rest}", inside.rsplit('(').next().unwrap_or(inside).trim_matches([')', ' ']))
        }
        None => part.to_owned(),
    };
    text.split('{').map(gap).collect()
}

/// What this sentence sets for the whole game, in place of any earlier file's.
fn replaced_by(sentence: &Sentence) -> Vec<String> {
    match &sentence.kind {
        Kind::Bot(name) => vec![format!("the bot \"{}\"", name.text.to_lowercase())],
        Kind::Evaluation(_) => vec!["the evaluation".to_owned()],
        Kind::Winners(_) => vec!["the winners".to_owned()],
        Kind::Decks(_) => vec!["the deck lists".to_owned()],
        Kind::Layout(layout) => vec![format!("the layout of `{}`", layout.zone.text)],
        Kind::Function { redefines: true, name, .. } => vec![format!("the function `{}`", name.text)],
        Kind::Operation(own) if own.redefines => vec![format!("the operation `{}`", own.name.text)],
        Kind::Property(own) if own.redefines && own.formula.is_some() => {
            vec![format!("the property `{}.{}`", own.holder.text, own.name.text)]
        }
        Kind::Vocabulary(own) => match &**own {
            Vocabulary::Pronoun { redefines: true, name, .. } => vec![format!("the pronoun `{}`", name.text)],
            Vocabulary::Phrase(phrase) if phrase.redefines => {
                let called = |words: &Name| format!("the {} phrase \"{}\"", phrase.sort.text, wording(&words.text));
                phrase.wordings.iter().map(called).collect()
            }
            _ => Vec::new(),
        },
        Kind::Field(header) if header.each.is_empty() => {
            let Some(ExprKind::Text(card)) = sentence.field("Name").and_then(|name| Some(&name.values.first()?.kind))
            else {
                return Vec::new();
            };
            let keys = sentence.children().iter().filter_map(|line| match &line.kind {
                Kind::Field(field) if !ADDED_TO.contains(&&*field.key.text) => Some(&*field.key.text),
                _ => None,
            });
            keys.chain(header.copies.map(|_| "Copies")).map(|key| format!("the `{key}` of \"{card}\"")).collect()
        }
        _ => Vec::new(),
    }
}

impl<'m> Places<'m> {
    fn add(&mut self, sentence: &'m Sentence) {
        for what in replaced_by(sentence) {
            note(self.replaced.entry(what).or_default(), sentence.span);
        }
        match &sentence.kind {
            Kind::State(name) => note(self.states.entry(&name.text).or_default(), name.span),
            Kind::Phases(phases) => {
                for (name, _) in phases.iter().filter(|(name, _)| name.text != "Start" && name.text != "End") {
                    note(self.states.entry(&name.text).or_default(), name.span);
                }
            }
            Kind::Option { name, .. } => self.values.entry(&name.text).or_default().push(("an option", name.span)),
            Kind::Tag { name, .. } => self.values.entry(&name.text).or_default().push(("a tag", name.span)),
            Kind::Zone { name, traits }
                if !traits.iter().any(|(own, _)| matches!(own, ZoneTrait::ForEach(_) | ZoneTrait::Inside(_))) =>
            {
                self.values.entry(&name.text).or_default().push(("a zone", name.span))
            }
            Kind::Group { name, .. } => _ = self.groups.insert(&name.text),
            Kind::Game { .. } => _ = self.games.insert(sentence.span.file),
            // A scenario may name a rule, but changes none, and a phrase's rules are those of the cards that say it.
            Kind::Scenario(_) | Kind::Vocabulary(_) => return,
            _ => {}
        }
        sentence.walk(&mut |inner| match &inner.kind {
            Kind::Named(name) | Kind::AddRule { name: Some(name), .. } => self.mention(Mention::Declares, name),
            Kind::RemoveRule(name) if inner.span == sentence.span => self.mention(Mention::Removes, name),
            Kind::RemoveRule(name) => self.mention(Mention::RemovesInPlay, name),
            Kind::Rules(rules) => {
                for rule in rules {
                    if let Verdict::Exempt(name) = &rule.verdict {
                        self.mention(Mention::Exempts, name);
                    }
                }
            }
            _ => {}
        });
    }

    fn mention(&mut self, mention: Mention, name: &'m Name) {
        let known = self.rules.entry(&name.text).or_default();
        let mut of_file = known.iter().rev().take_while(|(_, span)| span.file == name.span.file);
        if !of_file.any(|(own, _)| *own == mention) {
            known.push((mention, name.span));
        }
    }
}

struct Finder<'a> {
    modules: &'a Modules,
    sources: &'a SourceMap,
    warnings: Vec<Diagnostic>,
}

impl Finder<'_> {
    fn name(&self, span: Span) -> &str {
        &self.sources.file(span.file).name
    }

    fn imports(&self, outer: Span, inner: Span) -> bool {
        self.modules.imports(outer.file, inner.file)
    }

    /// The standard bundles are written to go together.
    fn are_strangers(&self, earlier: Span, later: Span) -> bool {
        let are_standard = self.sources.is_standard(earlier.file) && self.sources.is_standard(later.file);
        !are_standard && !self.modules.overrides(later.file, earlier.file)
    }

    fn warn(&mut self, span: Span, message: String, help: String) {
        self.warnings.push(Diagnostic::warning(ErrorCode::NameClash, span, message).help(help));
    }

    fn replacement(&mut self, what: &str, places: &[Span]) {
        let [earlier @ .., winner] = places else { return };
        let Some(&loser) = earlier.iter().rev().take(MOST_COMPARED).find(|own| self.are_strangers(**own, *winner))
        else {
            return;
        };
        let (first, second) = (self.name(loser), self.name(*winner));
        let message = format!("`{first}` and `{second}` both set {what}, and only this one counts");
        let help = format!(
            "the other is at {}\nto choose, copy one of the two into a file that imports both, such as the game",
            self.sources.place(loser)
        );
        self.warn(*winner, message, help);
    }

    /// Nobody means this, even in a file that imports the other, as it changes what the other's own sentences say.
    fn value(&mut self, name: &str, meanings: &[(&str, Span)]) {
        let [first, others @ ..] = meanings else { return };
        let Some(second) = others.iter().find(|(_, span)| span.file != first.1.file) else { return };
        let ((kind, own), (other_kind, other)) =
            if self.sources.is_standard(second.1.file) { (*first, *second) } else { (*second, *first) };
        if !self.sources.is_standard(own.file) {
            let (file, other_file) = (self.name(own), self.name(other));
            let message = format!("`{other_file}` and `{file}` both define `{name}`, as {other_kind} and as {kind}");
            let help = format!(
                "the other is at {}, and either file may be read as meaning the wrong one\nrename this one wherever \
                 `{file}` uses it",
                self.sources.place(other)
            );
            self.warn(own, message, help);
        }
    }

    /// `define phases` declares only the states that are new, so it joins a stranger's state of the same name.
    fn state(&mut self, state: &str, places: &[Span], games: &BTreeSet<FileId>) {
        let [first, others @ ..] = places else { return };
        // A bundle may build on a state that it expects the game to have.
        let is_apart = |own: &&Span| !games.contains(&own.file) && self.are_strangers(*first, **own);
        let Some(&second) = others.iter().take(MOST_COMPARED).find(is_apart) else { return };
        if !games.contains(&first.file) {
            let (own, other) = if self.sources.is_standard(second.file) { (*first, second) } else { (second, *first) };
            let (name, other_name) = (self.name(own), self.name(other));
            let message = format!("`{other_name}` and `{name}` both have a state `{state}`, so the two are one state");
            let help = format!(
                "the other is at {}\nif they are two, rename this one wherever `{name}` uses it\nif they are one, import \
                 that file here",
                self.sources.place(other)
            );
            self.warn(own, message, help);
        }
    }

    /// Two rules may share a name harmlessly, until a sentence picks a rule out by it.
    fn rule(&mut self, rule: &str, mentions: &[(Mention, Span)]) {
        let mut in_force: Vec<Span> = Vec::new();
        // A file's removals are made before its own rules are read.
        for of_file in mentions.chunk_by(|(_, a), (_, b)| a.file == b.file) {
            let place = |wanted: Mention| of_file.iter().find(|(own, _)| *own == wanted).map(|(_, span)| *span);
            if let Some(removal) = place(Mention::Removes) {
                self.removal(rule, removal, &in_force, mentions);
                in_force.clear();
            }
            in_force.extend(place(Mention::Declares).filter(|_| in_force.len() < MOST_COMPARED));
        }
        for &(mention, span) in mentions.iter().take(crate::limits::MISTAKES) {
            let verb = match mention {
                Mention::Exempts => "lifts",
                Mention::RemovesInPlay => "removes",
                Mention::Declares | Mention::Removes => continue,
            };
            // The sentence means the rule that its own file knows of, and reaches a later file's too.
            let (known, unknown): (Vec<Span>, Vec<Span>) = in_force.iter().partition(|own| self.imports(span, **own));
            let is_standard = |own: &Span| self.sources.is_standard(own.file) && self.sources.is_standard(span.file);
            let unforeseen = known.first().zip(unknown.iter().find(|own| !is_standard(own)));
            if let Some(pair) = unforeseen.map(|(a, b)| [*a, *b]).or_else(|| self.strangers_among(&in_force)) {
                self.shared_rule(rule, verb, span, pair);
            }
        }
    }

    fn removal(&mut self, rule: &str, removal: Span, in_force: &[Span], mentions: &[(Mention, Span)]) {
        if let Some(pair) = self.strangers_among(in_force) {
            return self.shared_rule(rule, "removes", removal, pair);
        }
        let first = mentions.iter().find(|(mention, _)| *mention == Mention::Declares).map(|(_, span)| *span);
        let place = |span: Span| self.modules.modules.iter().position(|module| module.file == span.file);
        if let Some(later) = first.filter(|first| in_force.is_empty() && place(*first) > place(removal)) {
            let message =
                format!("this removes nothing, as `{}` brings the rule \"{rule}\" only later", self.name(later));
            let help = format!(
                "that rule is at {}\nimport its file here, or remove the rule in a file that imports it",
                self.sources.place(later)
            );
            self.warnings.push(Diagnostic::warning(ErrorCode::NoEffect, removal, message).help(help));
        }
    }

    fn strangers_among(&self, places: &[Span]) -> Option<[Span; 2]> {
        let mut pairs =
            places.iter().enumerate().flat_map(|(at, later)| places[..at].iter().map(move |own| [*own, *later]));
        pairs.find(|[earlier, later]| self.are_strangers(*earlier, *later))
    }

    fn shared_rule(&mut self, rule: &str, verb: &str, sentence: Span, [first, second]: [Span; 2]) {
        let (first_name, second_name) = (self.name(first), self.name(second));
        let message =
            format!("`{first_name}` and `{second_name}` both have a rule called \"{rule}\", and this {verb} both");
        let [first_place, second_place] = [first, second].map(|span| self.sources.place(span));
        let help = format!("they are at {first_place} and {second_place}\ngive one of them another name");
        self.warn(sentence, message, help);
    }
}

/// The warnings for a game that has no errors. Call it before the phrases are taken out of its modules.
pub fn overlaps(modules: &Modules, sources: &SourceMap) -> Vec<Diagnostic> {
    let mut places = Places::default();
    // A sheet's cards are always new, so it replaces nothing.
    for module in modules.modules.iter().filter(|module| !sources.is_sheet(module.file)) {
        module.parsed.sentences.iter().for_each(|sentence| places.add(sentence));
    }
    let mut finder = Finder { modules, sources, warnings: Vec::new() };
    places.replaced.iter().for_each(|(what, spans)| finder.replacement(what, spans));
    for (state, spans) in places.states.iter().filter(|(state, _)| !places.groups.contains(*state)) {
        finder.state(state, spans, &places.games);
    }
    places.values.iter().for_each(|(name, meanings)| finder.value(name, meanings));
    places.rules.iter().for_each(|(rule, mentions)| finder.rule(rule, mentions));
    finder.warnings
}

/// A new name in a pattern matches any argument, unless another file happens to declare it, at `declared`. The files of
/// one folder have one designer, and those beside the game know all of its imports. A bundle may use what its game
/// declares, but a standard one never does.
pub fn captured(name: &Name, declared: Span, modules: &Modules, sources: &SourceMap) -> Option<Diagnostic> {
    let (user, owner) = (name.span.file, declared.placed()?.file);
    let [user_name, owner_name] = [user, owner].map(|file| &sources.file(file).name);
    let is_standard = sources.is_standard(user);
    let is_meant = if is_standard {
        sources.is_standard(owner)
    } else {
        let folder = |file| Path::new(&sources.file(file).name).parent().filter(|_| !sources.is_standard(file));
        let is_beside = [owner, modules.root].into_iter().any(|file| folder(file) == folder(user));
        is_beside || modules.overrides(user, owner) || modules.imports(owner, user)
    };
    if is_meant {
        return None;
    }
    let message = format!(
        "`{user_name}` and `{owner_name}` both use the name `{}`, so a pattern matches only that value",
        name.text
    );
    let (span, help) = if is_standard {
        (
            declared,
            format!("the pattern is at {}\nrename this wherever `{owner_name}` uses it", sources.place(name.span)),
        )
    } else {
        let advice = "to match any value, choose another name here\nto match that one, import its file here";
        (name.span, format!("it is declared at {}\n{advice}", sources.place(declared)))
    };
    Some(Diagnostic::warning(ErrorCode::NameClash, span, message).help(help))
}
