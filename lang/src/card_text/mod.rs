//! `cards do what they say.`: a card's description to the sentences that it stands for.
//!
//! `phrasebook` gathers the game's phrases, and `names` the words that its declarations give. `words` splits a text,
//! `chart` finds its readings, and `expansion` writes each out. `reader` accepts a text that has exactly one meaning, and
//! `cards` adds that to the card's block, where the checker finds it as if it had been written there.

mod cards;
mod chart;
mod expansion;
mod frontier;
mod listing;
mod names;
mod phrasebook;
mod reader;
mod rendering;
mod script;
mod template;
mod values;
mod wording;
mod words;

use std::collections::BTreeMap;

pub use cards::categories;
use cards::{Transcript, within};
pub use listing::Listed;
use names::Names;
use phrasebook::Phrasebook;
use reader::{Failure, Reader};
use script::{Written, printed};

use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::english::suggest;
use crate::imports::Modules;
use crate::request::Request;
use crate::source::{LONE_TEXT, SourceFile, SourceMap, Span};
use crate::syntax::ast::{Sentence, SentenceKind as Kind};
use crate::syntax::{Module, Parsed, settle_sentences};
use crate::{check, limits};

/// Past this many texts that cannot be read, the rest are left.
const MOST_FAILURES: usize = 50;

/// What is wanted besides the game.
#[derive(Clone, Copy)]
pub enum Asked<'a> {
    Nothing,
    Phrases,
    /// What a text would mean on a card of these categories.
    Text(&'a str, &'a [String]),
}

/// A game's phrases, and what its texts have come to.
#[derive(Default)]
pub struct Texts {
    book: Option<Phrasebook>,
    /// Each text, with its sentences. One that was asked about comes last.
    pub meanings: Vec<(Span, String)>,
    /// Each phrase that a card says, with the card and its words.
    uses: Vec<(usize, String, String)>,
}

impl Texts {
    pub fn phrases(&self) -> Vec<Listed> {
        self.book.iter().flat_map(|book| listing::phrases(book, &self.uses)).collect()
    }

    /// The words that could follow the start of a text, each with its phrase or its sort.
    pub fn continuations(&self, start: &str, categories: &[String]) -> Vec<(String, String)> {
        self.book.iter().flat_map(|book| Reader::new(book).continuations(start, categories)).collect()
    }
}

/// Takes the definitions of phrases out of the modules, and puts in what the cards say.
pub fn read(
    modules: &mut Modules,
    request: &Request,
    asked: Asked,
    sources: &mut SourceMap,
    problems: &mut Vec<Diagnostic>,
) -> Texts {
    let is_said = modules.reads_cards();
    let is_about_words = |sentence: &mut Sentence| matches!(sentence.kind, Kind::Vocabulary(_) | Kind::CardsSay);
    let definitions: Vec<Sentence> =
        modules.modules.iter_mut().flat_map(|module| module.parsed.sentences.extract_if(.., is_about_words)).collect();

    let is_standard = |sentence: &Sentence| sources.is_standard(sentence.span.file);
    let mut texts = Texts::default();
    if !is_said && matches!(asked, Asked::Nothing) && definitions.iter().all(is_standard) {
        return texts;
    }
    modules.has_read_texts = is_said || !matches!(asked, Asked::Nothing);
    let names = Names::new(&check::declarations(modules, request, &mut sources.clone()));
    let (known, book) = (problems.len(), Phrasebook::new(&definitions, names, sources, problems));
    // The words of a phrase with a mistake in it would all look misspelt.
    if problems.len() == known {
        let mut reader = Reader::new(&book);
        if is_said {
            read_cards(&mut modules.modules, &mut reader, &mut texts, asked, sources, problems);
        }
        if let Asked::Text(text, categories) = asked {
            let outcome = read_typed(text, categories, &mut reader, &mut texts, sources, problems);
            modules.modules.extend(outcome.map_err(|problem| problems.push(problem)));
        }
        settle_sentences(&mut modules.modules);
        problems.extend(crate::size::excess(&modules.modules));
    }
    Texts { book: Some(book), ..texts }
}

fn mistake(text: Span, Failure { code, place, message, mut help, rivals }: Failure, sources: &SourceMap) -> Diagnostic {
    if let Some([first, second]) = rivals.filter(|[first, second]| first.file != second.file) {
        let [first, second] = [first, second].map(|span| sources.place(span));
        help.text = format!(
            "two files have a phrase with these words, at {first} and {second}\nto choose, copy one into the game with \
             `redefine` for `define`, or else {help}"
        );
    }
    Diagnostic::error(code, within(text, &place), message).help(help)
}

fn read_cards(
    modules: &mut [Module],
    reader: &mut Reader,
    texts: &mut Texts,
    asked: Asked,
    sources: &mut SourceMap,
    problems: &mut Vec<Diagnostic>,
) {
    let (mut transcripts, most): (BTreeMap<usize, Transcript>, _) = (BTreeMap::new(), problems.len() + MOST_FAILURES);
    let book = reader.book;
    for card in cards::described(modules, sources) {
        if reader.steps > limits::ALL_READING_STEPS
            || transcripts.values().map(Transcript::len).sum::<usize>() > limits::FILE_BYTES
        {
            problems.push(
                Diagnostic::error(
                    ErrorCode::OverLimit,
                    card.description,
                    "this game has more card text than can be read",
                )
                .help("make do with fewer cards, or simpler texts"),
            );
            break;
        }
        let (text, (module, block)) = (cards::text_at(card.description, sources), card.block);
        let mut reading = match reader.read(&text, &card.categories) {
            Ok(reading) => reading,
            Err(failure) => {
                problems.push(mistake(card.description, failure, sources));
                if problems.len() < most { continue } else { break }
            }
        };
        texts.meanings.push((card.description, printed(&reading.lines) + &printed(&reading.tokens)));
        let uses = reading.uses.iter().filter(|_| matches!(asked, Asked::Phrases));
        texts.uses.extend(uses.map(|(phrase, place)| {
            (*phrase, card.name.clone(), crate::english::on_one_line(&text[place.clone()]).replace('\\', ""))
        }));
        let is_list = |key: &str| key == "Category" || book.names.lists.contains(key);
        problems.extend(cards::reconcile(
            &card,
            &mut reading.lines,
            &mut modules[module].parsed.sentences[block],
            &is_list,
            sources,
        ));
        if !reading.lines.is_empty() {
            transcripts.entry(module).or_default().add(card.description, Some(block), reading);
        }
    }
    transcripts.into_iter().for_each(|(module, transcript)| transcript.attach(&mut modules[module], sources, problems));
}

/// A text that was asked about is checked as one more card, with no copies.
fn read_typed(
    text: &str,
    wanted: &[String],
    reader: &mut Reader,
    texts: &mut Texts,
    sources: &mut SourceMap,
    problems: &mut Vec<Diagnostic>,
) -> Result<Module, Diagnostic> {
    let names = &reader.book.names;
    let category = |wanted: &String| {
        let found = names.categories.iter().find(|own| own.eq_ignore_ascii_case(&wanted.replace(' ', "")));
        let help = || suggest(wanted, names.categories.iter().map(String::as_str), "leave out `--as`");
        found.cloned().ok_or_else(|| {
            Diagnostic::error(ErrorCode::UnknownName, Span::default(), format!("this game has no category `{wanted}`"))
                .help(help())
        })
    };
    let categories: Vec<String> = wanted.iter().map(category).collect::<Result<_, _>>()?;
    let file = sources.add(SourceFile::typed(LONE_TEXT, text));
    let (text, span) = (sources.file(file).text.clone(), Span::new(file, 0..sources.file(file).text.len()));
    let mut reading = reader.read(&text, &categories).map_err(|failure| mistake(span, failure, sources))?;
    texts.meanings.push((span, printed(&reading.lines) + &printed(&reading.tokens)));
    let heading = [
        Some("Name: \"(this card)\"".to_owned()),
        (!categories.is_empty()).then(|| format!("Category: {}", categories.join(", "))),
    ];
    let heading =
        heading.into_iter().flatten().map(|text| Written { text, block: None, is_field: true, place: span.range() });
    reading.lines = script::tidy(heading.chain(reading.lines).collect(), &|key| key == "Category");
    let (mut module, mut transcript) =
        (Module { file, parsed: Parsed::default(), precedence: 0, builds_on: Vec::new() }, Transcript::default());
    transcript.add(span, None, reading);
    transcript.attach(&mut module, sources, problems);
    Ok(module)
}
