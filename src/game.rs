//! A checked game, and starting it.

use std::ops::RangeInclusive;
use std::sync::Arc;

use cardlaw_lang::Request;
use cardlaw_lang::diagnostic::fit_to_print;
use cardlaw_lang::english::{count, excerpt, suggest};
use cardlaw_lang::ids::CardId;
use cardlaw_lang::program::Scenario;
use cardlaw_lang::source::{SourceMap, Sources, normal_form};
use cardlaw_solver::{self as solver, Setup, Solver, reach_scenario};

use crate::answers::Explanation;
use crate::decks;
use crate::error::{Diagnostic, Error, ErrorCode};
use crate::files::archive::{Archive, Archiver};
use crate::files::path_beside;
use crate::luck::Luck;

/// A checked game. It is cheap to clone, and can be shared between threads.
#[derive(Clone, Debug)]
pub struct Game {
    pub(crate) inner: Arc<solver::Game>,
    pub(crate) archive: Arc<Archive>,
    /// What it was loaded with.
    pub(crate) request: Arc<Request>,
    /// Its options as the command's flags, for a playtest to say what it ran.
    pub(crate) changes: Arc<[String]>,
    /// About the file of the save that it came from.
    pub(crate) save_warning: Option<Arc<Diagnostic>>,
    /// Whether each of its deck lists is allowed.
    pub(crate) deck_verdicts: Arc<[Explanation]>,
}

/// How a game starts. With the rules and the moves, this fixes it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Start {
    /// How many play.
    pub players: usize,
    /// It fixes every shuffle.
    pub seed: u64,
    /// The names of the cards that the first shuffle puts on top.
    pub deck: Vec<String>,
    /// From `P1` round, each seat's place among the deck lists. With none, they take those in turn.
    pub decks: Vec<usize>,
    /// How the first shuffles come out, if the game's cards have changed since the seed made them.
    pub(crate) luck: Luck,
    /// The game starts where this one ends, and the other fields are not used.
    pub scenario: Option<String>,
}

impl Start {
    /// A new deal.
    pub fn new(players: usize, seed: u64) -> Start {
        Start { players, seed, ..Start::default() }
    }

    /// Where the scenario of this name ends.
    pub fn scenario(name: &str) -> Start {
        Start { scenario: Some(name.to_owned()), ..Start::default() }
    }

    /// Has the first shuffle put these cards on top, the first uppermost.
    #[must_use]
    pub fn deck(self, cards: impl IntoIterator<Item = impl Into<String>>) -> Start {
        Start { deck: cards.into_iter().map(Into::into).collect(), ..self }
    }

    /// Gives each seat the deck list at this place among the game's, counted from 0 and round again past the last.
    #[must_use]
    pub fn decks(self, decks: impl Into<Vec<usize>>) -> Start {
        Start { decks: decks.into(), ..self }
    }
}

/// Changes to a game as it loads.
///
/// ```
/// let options = cardlaw::Options::default().set("HandLimit", "6");
/// let game = cardlaw::Game::load_with("monster-lab", &options)?;
/// assert_eq!(game.players(), 2..=4);
/// # Ok::<(), cardlaw::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) request: Request,
}

impl Options {
    /// Gives an option a value, written as in the language. It beats any import's, and replaces an earlier one here.
    #[must_use]
    pub fn set(mut self, option: &str, value: &str) -> Self {
        self.request.options.retain(|(earlier, _)| earlier != option);
        self.request.options.push((option.to_owned(), value.to_owned()));
        self
    }

    /// Lays a bundle over the game: a path, a file beside the game, or a standard one such as `std.hands`.
    #[must_use]
    pub fn with(mut self, bundle: &str) -> Self {
        self.request.bundles.push(bundle.to_owned());
        self
    }

    /// Adds a deck list, in place of those that the game imports: a path, or a file beside the game. The seats take
    /// them in turn.
    #[must_use]
    pub fn deck(mut self, list: &str) -> Self {
        self.request.decks.push(list.to_owned());
        self
    }

    /// As they would be typed.
    pub(crate) fn flags(&self) -> Vec<String> {
        let Request { options, bundles, decks, .. } = &self.request;
        let settings = options.iter().map(|(option, value)| format!("--set {option}={value}"));
        let bundles = bundles.iter().map(|bundle| format!("--with {bundle}"));
        let decks = (!decks.is_empty()).then(|| format!("--decks {}", decks.join(",")));
        settings.chain(bundles).chain(decks).map(|flag| fit_to_print(&flag)).collect()
    }

    pub(crate) fn request_for(&self, sources: &dyn Sources, root: &str) -> Request {
        let bundles = self.request.bundles.iter().map(|bundle| path_beside(sources, bundle, "law", root)).collect();
        let decks = self.request.decks.iter().map(|list| path_beside(sources, list, "txt", root)).collect();
        Request { root: root.to_owned(), bundles, decks, ..self.request.clone() }
    }
}

pub fn no_such_scenario<'a>(name: &str, games: impl IntoIterator<Item = &'a Game>) -> Error {
    let known: Vec<&str> = games.into_iter().flat_map(Game::scenarios).collect();
    Error::new(
        ErrorCode::UnknownName,
        format!("there is no scenario called \"{name}\""),
        suggest(name, known, "`scenario \"Name\":` declares one"),
    )
}

impl Game {
    pub(crate) fn read(sources: &dyn Sources, request: &Request) -> Result<Game, Error> {
        let archiver = Archiver::new(sources);
        let inner = cardlaw_lang::load(&archiver, request).and_then(solver::Game::new).map_err(|mistakes| {
            // A mistake with no place is in what was asked for, and not in a file.
            let is_in_request = mistakes.diagnostics.iter().any(|found| found.span.is_none() && found.is_error());
            (if is_in_request { Error::Request } else { Error::Mistakes })(Diagnostic::all(&mistakes))
        })?;
        let deck_verdicts = decks::verdicts(&inner)?.into();
        let (archive, request) = (Arc::new(archiver.finish(request)), Arc::new(request.clone()));
        Ok(Game { inner, archive, request, changes: Arc::default(), save_warning: None, deck_verdicts })
    }

    /// The game that a scenario is run in: this one, loaded again if the scenario gives options.
    pub(crate) fn for_scenario(&self, name: Option<&str>) -> Result<Game, Error> {
        let options = name.and_then(|name| self.scenario(name)).map_or(&[][..], |scenario| &scenario.options);
        if self.request.options.ends_with(options) {
            return Ok(self.clone());
        }
        self.reloaded(|request| request.options.extend_from_slice(options))
    }

    /// What to ask of its archive to load it again.
    pub(crate) fn request_again(&self) -> Request {
        let Request { root, bundles, decks, options, .. } = self.archive.request();
        Request { root, bundles, decks, options, ..Request::clone(&self.request) }
    }

    /// The game from the same texts, with a change to what is asked for.
    pub(crate) fn reloaded(&self, change: impl FnOnce(&mut Request)) -> Result<Game, Error> {
        let mut request = self.request_again();
        change(&mut request);
        Ok(Game { changes: Arc::clone(&self.changes), ..Game::read(&*self.archive, &request)? })
    }

    /// The name in `define game`.
    pub fn name(&self) -> &str {
        &self.inner.schema().title
    }

    /// How many can play.
    pub fn players(&self) -> RangeInclusive<usize> {
        self.inner.schema().fewest_players..=self.inner.schema().most_players
    }

    /// The name of each card, in the order of their declarations.
    pub fn card_names(&self) -> impl Iterator<Item = &str> {
        self.inner.schema().cards.names()
    }

    /// Whether each deck list is allowed, and why not. A game with one that is not cannot start.
    pub fn why_decks(&self) -> &[Explanation] {
        &self.deck_verdicts
    }

    pub(crate) fn refuse_illegal_decks(&self) -> Result<(), Error> {
        decks::refuse_illegal(&self.inner, &self.deck_verdicts)
    }

    /// Sentences that are well formed, but probably not what was meant.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let warnings = self.inner.warnings();
        warnings.iter().map(|warning| Diagnostic::new(warning, self.sources())).chain(self.image_warnings()).collect()
    }

    /// The warnings that a file or a sheet may have been misread, so that this may not be the game that was meant.
    pub fn reading_warnings(&self) -> Vec<Diagnostic> {
        let own = self.inner.program.reading_warnings.iter().map(|warning| Diagnostic::new(warning, self.sources()));
        self.save_warning.as_deref().cloned().into_iter().chain(own).collect()
    }

    pub(crate) fn set_up(&self, start: &Start, solver: &mut Solver) -> Result<solver::Position, Error> {
        if let Some(name) = &start.scenario {
            let scenario = self.scenario(name).ok_or_else(|| no_such_scenario(name, [self]))?;
            return reach_scenario(&self.inner, scenario, start.luck.in_game(self.inner.schema()), solver)
                .map_err(|failure| Error::Request(vec![Diagnostic::new(&failure, self.sources())]));
        }
        self.refuse_illegal_decks()?;
        let setup = Setup {
            decks: start.decks.clone(),
            players: self.seats(Some(start.players))?,
            seed: start.seed,
            deck: self.deck(&start.deck)?,
            luck: start.luck.in_game(self.inner.schema()),
            keeps_log: true,
        };
        Ok(solver::Position::start(&self.inner, &setup, solver))
    }

    pub(crate) fn scenario(&self, name: &str) -> Option<&Scenario> {
        self.inner.code().scenarios.iter().find(|scenario| scenario.name == normal_form(name))
    }

    fn deck(&self, names: &[String]) -> Result<Vec<CardId>, Error> {
        let cards = &self.inner.schema().cards;
        let mut used = vec![0; cards.len()];
        let card = |name: &String| {
            let card = cards.find(&normal_form(name)).ok_or_else(|| {
                Error::new(
                    ErrorCode::UnknownName,
                    format!("this game has no card called \"{}\"", excerpt(name)),
                    suggest(name, cards.names(), "write it as its `Name:` does"),
                )
            })?;
            used[card.index()] += 1;
            (used[card.index()] <= cards[card].copies || cards[card].is_created).then_some(card).ok_or_else(|| {
                Error::new(
                    ErrorCode::InvalidValue,
                    format!("the game has only {} called \"{name}\"", count(cards[card].copies, "card")),
                    "name each copy once",
                )
            })
        };
        names.iter().map(card).collect()
    }

    /// The number of players, which is the fewest unless it is given.
    pub fn seats(&self, players: Option<usize>) -> Result<usize, Error> {
        let (fewest, most) = self.players().into_inner();
        let players = players.unwrap_or(fewest);
        self.players().contains(&players).then_some(players).ok_or_else(|| {
            let range = if fewest == most { count(most, "player") } else { format!("{fewest} to {most} players") };
            Error::new(
                ErrorCode::InvalidValue,
                format!("{} is for {range}, not {players}", self.name()),
                format!("try {fewest}"),
            )
        })
    }

    pub(crate) fn sources(&self) -> &SourceMap {
        &self.inner.program.sources
    }
}
