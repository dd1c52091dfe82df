//! The sorts, pronouns and phrases of a game, ready for the chart.

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::Names;
use super::template::{self, Line, Piece};
use super::wording::{self, Part};
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::english::suggest;
use crate::imports::{Settlement, clash};
use crate::limits;
use crate::source::{SourceMap, Span};
use crate::syntax::ast::{self, Name, Sentence, SentenceKind as Kind, Vocabulary};

/// The sort of a whole text.
pub const ROOT: &str = "CardText";

/// A sort, with or without its `s`.
pub type Slot = (usize, bool);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Word(String),
    Gap(Slot),
}

#[derive(Default)]
pub struct Sort {
    pub name: String,
    pub parameters: Vec<String>,
    /// `Key: value`, for each part that its phrases have.
    pub parts: Vec<Line>,
}

pub struct Phrase {
    pub sort: usize,
    pub wordings: Vec<Name>,
    pub is_fallback: bool,
    /// If it has any, only a card with one of them may say it.
    pub categories: Vec<String>,
    pub body: Vec<Line>,
    /// The names that it binds, with their singulars. Each use gets its own.
    pub locals: Vec<Vec<String>>,
    pub span: Span,
}

/// One way to say a phrase.
pub struct Form {
    pub phrase: usize,
    pub slot: Slot,
    pub symbols: Vec<Symbol>,
    /// The names of its gaps, in order.
    pub gaps: Vec<String>,
}

pub struct Phrasebook {
    pub names: Names,
    pub sorts: Vec<Sort>,
    /// Each with what it means until a phrase says otherwise.
    pub pronouns: FxHashMap<String, Option<Vec<Piece>>>,
    pub phrases: Vec<Phrase>,
    pub forms: Vec<Form>,
    pub by_first_word: FxHashMap<String, Vec<usize>>,
    pub by_first_gap: FxHashMap<Slot, Vec<usize>>,
    pub by_slot: FxHashMap<Slot, Vec<usize>>,
}

impl Phrasebook {
    /// The sentences come in the order of their files, imports first.
    pub fn new(
        sentences: &[Sentence],
        names: Names,
        sources: &SourceMap,
        problems: &mut Vec<Diagnostic>,
    ) -> Phrasebook {
        let sorts = names.sorts.iter().map(|name| Sort { name: name.clone(), ..Sort::default() }).collect();
        let (pronouns, phrases, forms, by_first_word, by_first_gap, by_slot) = Default::default();
        let mut book = Phrasebook { names, sorts, pronouns, phrases, forms, by_first_word, by_first_gap, by_slot };
        let definitions = || {
            sentences
                .iter()
                .filter_map(|own| if let Kind::Vocabulary(kind) = &own.kind { Some((&**kind, own)) } else { None })
        };
        if let Some((_, extra)) = definitions().nth(limits::PHRASES) {
            problems.push(limits::too_many(extra.span, limits::PHRASES, "phrases, sorts and pronouns"));
            return book;
        }
        let mut declared = FxHashMap::default();
        for (definition, sentence) in definitions() {
            let outcome = match definition {
                Vocabulary::Sort { name, .. }
                    if let Some(earlier) = declared.insert(("sort", &name.text), name.span) =>
                {
                    Err(twice(name, "sort", earlier, Settlement::Share, sources))
                }
                Vocabulary::Pronoun { redefines: false, name, .. }
                    if let Some(earlier) = declared.insert(("pronoun", &name.text), name.span) =>
                {
                    Err(twice(name, "pronoun", earlier, Settlement::ShareOrRedefine, sources))
                }
                Vocabulary::Sort { name, parameters } => book.add_sort(name, parameters, sentence, sources),
                Vocabulary::Pronoun { redefines, name, default } => {
                    book.add_pronoun(*redefines, name, default.as_ref(), sources)
                }
                Vocabulary::Phrase(_) => Ok(()),
            };
            problems.extend(outcome.err());
        }
        for (definition, sentence) in definitions() {
            let Vocabulary::Phrase(phrase) = definition else { continue };
            problems.extend(book.add_phrase(phrase, sentence, sources).err());
            if book.forms.len() > limits::FORMS {
                problems.push(limits::too_many(sentence.span, limits::FORMS, "ways to say its phrases"));
                break;
            }
        }
        for (id, form) in book.forms.iter().enumerate() {
            match &form.symbols[0] {
                Symbol::Word(word) => book.by_first_word.entry(word.clone()).or_default().push(id),
                Symbol::Gap(slot) => book.by_first_gap.entry(*slot).or_default().push(id),
            }
            book.by_slot.entry(form.slot).or_default().push(id);
        }
        book
    }

    /// A declared sort hides a built-in one, and a tag, of the same name.
    pub fn sort(&self, name: &str) -> Option<usize> {
        self.sorts.iter().rposition(|sort| sort.name == name)
    }

    pub fn is_in_force(&self, form: usize, categories: &[String]) -> bool {
        let own = &self.phrases[self.forms[form].phrase].categories;
        own.is_empty() || own.iter().any(|category| categories.contains(category))
    }

    fn look_up(&self, name: &str, span: Span) -> Result<usize, Diagnostic> {
        self.sort(name).ok_or_else(|| {
            let known = self.sorts.iter().rev().map(|sort| &*sort.name);
            let help =
                suggest(name, known, "`import std.english.` brings the usual ones, and `define sort` declares more");
            Diagnostic::error(ErrorCode::UnknownName, span, format!("this game has no sort of phrase called `{name}`"))
                .help(help)
        })
    }

    fn add_sort(
        &mut self,
        name: &Name,
        parameters: &[Name],
        sentence: &Sentence,
        sources: &SourceMap,
    ) -> Result<(), Diagnostic> {
        let parameters = parameters.iter().map(|name| name.text.clone()).collect();
        self.sorts.push(Sort {
            name: name.text.clone(),
            parameters,
            parts: template::lines(sentence.children(), sources).into_iter().filter(|line| line.is_field).collect(),
        });
        match sentence
            .children()
            .iter()
            .find(|line| !matches!(&line.kind, Kind::Field(field) if field.values.len() == 1))
        {
            Some(line) => Err(Diagnostic::error(ErrorCode::Syntax, line.span, "a sort holds only its parts")
                .help("as in `Home: *.Field`")),
            None => Ok(()),
        }
    }

    fn add_pronoun(
        &mut self,
        redefines: bool,
        name: &Name,
        default: Option<&ast::Expr>,
        sources: &SourceMap,
    ) -> Result<(), Diagnostic> {
        let default = default.map(|value| template::pieces(value.span, sources));
        match (self.pronouns.insert(name.text.clone(), default).is_some(), redefines) {
            (false, true) => Err(Diagnostic::error(
                ErrorCode::UnknownName,
                name.span,
                format!("no import has a pronoun `{}`", name.text),
            )
            .help("write `define pronoun`")),
            _ => Ok(()),
        }
    }

    fn add_phrase(&mut self, phrase: &ast::Phrase, sentence: &Sentence, sources: &SourceMap) -> Result<(), Diagnostic> {
        let sort = self.look_up(&phrase.sort.text, phrase.sort.span)?;
        if let Some(unknown) = phrase.categories.iter().find(|own| !self.names.categories.contains(&own.text)) {
            let help = suggest(
                &unknown.text,
                self.names.categories.iter().map(String::as_str),
                "`define categories` declares one",
            );
            return Err(Diagnostic::error(
                ErrorCode::UnknownName,
                unknown.span,
                format!("this game has no category `{}`", unknown.text),
            )
            .help(help));
        }
        let (body, mut forms) = (template::block(sentence, sources), Vec::new());
        for wording in &phrase.wordings {
            let refuse = |cause| {
                Diagnostic::error(ErrorCode::BadPhrase, wording.span, cause)
                    .help("as in `\"deal(s) {N (Number)} damage to {Choice} [again]\"`")
            };
            for form in wording::forms(&wording.text).map_err(refuse)? {
                forms.push(self.form(form, sort, wording.span)?);
            }
        }
        let is_part = |line: &&Line| {
            line.is_field && self.sorts[sort].parts.iter().any(|part| part.pieces[0].text == line.pieces[0].text)
        };
        if let Some(part) = body.iter().filter(is_part).find(|line| line.block.is_some()) {
            let message = format!("the part `{}` takes a value, and no block", part.pieces[0].text);
            return Err(Diagnostic::error(ErrorCode::Syntax, sentence.span, message).help("move it below the `{ … }`"));
        }
        let gaps: FxHashSet<&str> = forms.iter().flat_map(|form| &form.gaps).map(String::as_str).collect();
        self.check_gaps(&forms, &gaps, &body, sentence.span)?;
        let locals = self.locals(sentence, &body, sort, &gaps)?;
        if phrase.redefines {
            let (before, own) =
                (self.forms.len(), forms.iter().map(|form| (form.slot, &form.symbols)).collect::<FxHashSet<_>>());
            self.forms.retain(|form| form.slot.0 != sort || !own.contains(&(form.slot, &form.symbols)));
            if self.forms.len() == before {
                return Err(Diagnostic::error(
                    ErrorCode::UnknownName,
                    sentence.span,
                    "no earlier phrase of this sort has these words",
                )
                .help("write `define phrase`"));
            }
        }
        self.forms.extend(forms);
        let categories = phrase.categories.iter().map(|name| name.text.clone()).collect();
        let (wordings, is_fallback) = (phrase.wordings.clone(), phrase.is_fallback);
        self.phrases.push(Phrase { sort, wordings, is_fallback, categories, body, locals, span: sentence.span });
        Ok(())
    }

    fn form(&self, form: wording::Form, sort: usize, span: Span) -> Result<Form, Diagnostic> {
        let (mut symbols, mut gaps) = (Vec::new(), Vec::new());
        if form.parts.len() > limits::PHRASE_WORDS {
            return Err(limits::too_many(span, limits::PHRASE_WORDS, "words and gaps in one phrase"));
        }
        for part in form.parts {
            symbols.push(match part {
                Part::Word(word) => Symbol::Word(word),
                Part::Gap { name, sort, has_s } => {
                    let sort = self.look_up(&sort, span)?;
                    if name != "_" && gaps.contains(&name) || self.pronouns.contains_key(&name) {
                        let help =
                            format!("give the gap a name of its own, as in `{{First ({})}}`", self.sorts[sort].name);
                        return Err(Diagnostic::error(
                            ErrorCode::NameClash,
                            span,
                            format!("`{name}` is taken, by another gap or a pronoun"),
                        )
                        .help(help));
                    }
                    gaps.push(name);
                    Symbol::Gap((sort, has_s))
                }
            });
        }
        Ok(Form { phrase: self.phrases.len(), slot: (sort, form.has_s.unwrap_or(false)), symbols, gaps })
    }

    /// Words that a gap takes in must count for something, whichever way the phrase is said.
    fn check_gaps(&self, forms: &[Form], gaps: &FxHashSet<&str>, body: &[Line], span: Span) -> Result<(), Diagnostic> {
        let mut sorted: Vec<&str> = gaps.iter().copied().collect();
        sorted.sort_unstable();
        for gap in sorted.into_iter().filter(|gap| *gap != "_") {
            let mut is_used = false;
            let mentions =
                |piece: &Piece| piece.text.trim_start_matches('.') == gap || piece.text.contains(&format!("{{{gap}}}"));
            template::walk(body, &mut |line| is_used |= line.pieces.iter().any(mentions));
            if !is_used && gap != super::names::STOP {
                let help = format!("use `{gap}`; a gap that only has to be there is written `{{_ (Sort)}}`");
                return Err(Diagnostic::error(
                    ErrorCode::BadPhrase,
                    span,
                    format!("this phrase does nothing with its gap `{gap}`"),
                )
                .help(help));
            }
            if is_used && forms.iter().any(|form| !form.gaps.iter().any(|own| own == gap)) {
                let help = "define a phrase with it, and one without";
                return Err(Diagnostic::error(
                    ErrorCode::BadPhrase,
                    span,
                    format!("this phrase can be said without its gap `{gap}`"),
                )
                .help(help));
            }
        }
        Ok(())
    }

    fn locals(
        &self,
        sentence: &Sentence,
        body: &[Line],
        sort: usize,
        gaps: &FxHashSet<&str>,
    ) -> Result<Vec<Vec<String>>, Diagnostic> {
        let parameters = &self.sorts[sort].parameters;
        let is_given = |name: &str| {
            gaps.contains(name) || parameters.iter().any(|own| own == name) || self.pronouns.contains_key(name)
        };
        let mut bound =
            template::binders(sentence.children(), body, |name| !is_given(name) && !self.names.taken.contains(name));
        bound.retain(|name| !self.pronouns.contains_key(name));
        if let Some(name) = bound.iter().find(|name| is_given(name)) {
            return Err(Diagnostic::error(
                ErrorCode::NameClash,
                sentence.span,
                format!("this phrase binds `{name}`, which is its gap or parameter"),
            )
            .help("choose another name"));
        }
        if let Some(name) = bound.iter().chain(parameters).find(|name| template::is_searched(body, name)) {
            let help = "name the search's element, as in `Count(Other where Other.Cost > 1)`";
            return Err(Diagnostic::error(
                ErrorCode::NameClash,
                sentence.span,
                format!("`{name}` is both this phrase's own, and the element of a search in it"),
            )
            .help(help));
        }
        let family = |name: &String| {
            [name.clone()]
                .into_iter()
                .chain(crate::english::singulars(name).into_iter().filter(|one| !is_given(one)))
                .collect()
        };
        let mut families: Vec<Vec<String>> = bound.iter().map(family).collect();
        let singulars: Vec<String> = families.iter().flat_map(|family| &family[1..]).cloned().collect();
        families.retain(|family| !singulars.contains(&family[0]));
        Ok(families)
    }
}

fn twice(name: &Name, what: &str, earlier: Span, settlement: Settlement, sources: &SourceMap) -> Diagnostic {
    if earlier.file != name.span.file {
        return clash(&format!("the {what} `{}`", name.text), earlier, name.span, settlement, sources);
    }
    let help = if settlement == Settlement::Share {
        "remove or rename one"
    } else {
        "write `redefine pronoun`, or rename one"
    };
    Diagnostic::error(ErrorCode::DefinedTwice, name.span, format!("the {what} `{}` is defined twice", name.text))
        .help(help)
}
