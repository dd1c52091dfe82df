//! The table's session and its bots, for the two workers of an exported page.
//!
//! The session's listener and storage cannot hold JavaScript's functions, so they queue events, which the worker takes
//! after each call. `page/types.d.ts` describes those.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, Sender, channel};

use cardlaw::save::Save;
use cardlaw::table::{self, Company, Export, Listener, Occasion, Progress, Refusal, Role, Session, Setup, Storage};
use cardlaw::{Error, ErrorCode, Game, Position};
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::values::{Result, from_js, to_js};

type Edits = BTreeMap<String, String>;

#[derive(Deserialize)]
struct Opening {
    art: Vec<String>,
    /// Only a page with the editor has them.
    edits: Option<Edits>,
    kept: Option<PageStorage>,
}

#[derive(Deserialize)]
struct PageStorage {
    save: String,
    /// Another version of the engine may have written it, so the game goes on without it if it cannot be read.
    company: Value,
}

#[derive(Clone)]
struct Events(Sender<String>);

impl Events {
    fn tell(&self, event: Value) {
        // Nobody listens once the table is dropped.
        let _ = self.0.send(event.to_string());
    }
}

impl Listener for Events {
    fn send(&self, message: &str) -> bool {
        self.0.send(format!(r#"{{"message":{message}}}"#)).is_ok()
    }

    fn is_open(&self) -> bool {
        true
    }
}

struct Browser {
    events: Events,
    art: Vec<String>,
    /// As it was exported.
    game: Game,
    edits: Receiver<Edits>,
}

impl Storage for Browser {
    fn changed_files(&mut self) -> Option<Vec<std::result::Result<Game, Error>>> {
        let edits = self.edits.try_iter().last()?;
        let game = if edits.is_empty() { Ok(self.game.clone()) } else { self.game.edited(&edits) };
        let problems = game.as_ref().map_or_else(|error| error.diagnostics().to_vec(), Game::warnings);
        self.events.tell(json!({ "problems": problems }));
        Some(vec![game])
    }

    fn art(&self) -> Vec<String> {
        self.art.clone()
    }

    fn keep(&mut self, position: &Position, company: &Company) {
        self.events.tell(json!({ "keep": { "save": position.save(), "company": company } }));
    }

    fn save(&mut self, position: &Position, occasion: Occasion) -> std::result::Result<Option<String>, Error> {
        let (event, place) = match occasion {
            Occasion::Asked => ("download", "among your downloads"),
            Occasion::Replaced | Occasion::Rewound => ("setAside", "under Earlier"),
        };
        self.events.tell(json!({ event: position.save() }));
        Ok(Some(place.to_owned()))
    }
}

fn read_export(export: &str) -> Result<Export> {
    let damaged =
        |cause| Error::new(ErrorCode::DamagedFile, format!("this page is damaged: {cause}"), "export it again");
    Ok(serde_json::from_str(export).map_err(damaged)?)
}

fn reply(answer: std::result::Result<Value, Refusal>) -> String {
    let refused =
        |refusal: Refusal| json!({ "error": refusal.to_string(), "isStale": matches!(refusal, Refusal::Stale) });
    answer.unwrap_or_else(refused).to_string()
}

#[wasm_bindgen]
pub struct Table {
    session: Session,
    events: Events,
    untaken: Receiver<String>,
    edits: Sender<Edits>,
    is_thinking: bool,
}

#[wasm_bindgen]
impl Table {
    #[wasm_bindgen(constructor)]
    pub fn new(export: &str, opening: &JsValue) -> Result<Table> {
        let (export, opening) = (read_export(export)?, from_js::<Opening>("opening", opening)?);
        let ((events, untaken), (edits, unread)) = (channel(), channel());
        let (events, mut setup) = (Events(events), Setup::new(export.position()?));
        if let Some(texts) = opening.edits {
            let _ = edits.send(texts);
            // A game that is resumed is played under the files as they are now.
            setup.resumed = Some(setup.position.clone());
        }
        if let Some(PageStorage { save, company }) = opening.kept {
            match Position::load(&save) {
                Ok(position) => (setup.resumed, setup.company) = (Some(position), serde_json::from_value(company).ok()),
                Err(error) => events.tell(json!({ "unreadable": { "save": save, "cause": error.headline() } })),
            }
        }
        let game = setup.position.game().clone();
        setup.seating = export.seating()?;
        setup.storage = Box::new(Browser { events: events.clone(), art: opening.art, game, edits: unread });
        let session = Session::open(setup)?;
        session.listen(&Role::Host, Box::new(events.clone()));
        Ok(Table { session, events, untaken, edits, is_thinking: false })
    }

    pub fn answer(&self, request: &str) -> String {
        reply(self.session.answer(&Role::Host, serde_json::from_str(request).unwrap_or_default()))
    }

    /// It takes only UTF-8, since the tables of other encodings would add a tenth to the page.
    pub fn load(&self, save: &[u8]) -> String {
        let text = str::from_utf8(save).map_err(|_| {
            Error::new(
                ErrorCode::UnreadableFile,
                "this is not a saved game in UTF-8",
                "if an editor has changed one, save it as that",
            )
        });
        let save = text.and_then(Save::parse).map_err(Refusal::from);
        reply(save.and_then(|save| self.session.load(&Role::Host, save)))
    }

    pub fn edit(&self, edits: &JsValue) -> Result<()> {
        let _ = self.edits.send(from_js("edits", edits)?);
        self.session.follow_files();
        Ok(())
    }

    pub fn accept(&mut self, decision: &JsValue) -> Result<()> {
        self.is_thinking = false;
        self.session.accept(from_js("decision", decision)?);
        Ok(())
    }

    /// Gives the milliseconds after which to call it again, unless it waits for a request or a decision.
    pub fn advance(&mut self) -> Option<f64> {
        match self.session.advance() {
            Progress::Moved => Some(0.0),
            Progress::Wait(time) => Some(time.as_secs_f64() * 1000.0),
            Progress::Think(turn) if !self.is_thinking => {
                self.is_thinking = true;
                self.events.tell(json!({ "turn": serde_json::to_string(&turn).unwrap_or_default() }));
                None
            }
            Progress::Think(_) | Progress::Idle => None,
        }
    }

    pub fn events(&self) -> Vec<String> {
        self.untaken.try_iter().collect()
    }
}

#[wasm_bindgen]
pub struct Thinker(table::Thinker);

#[wasm_bindgen]
impl Thinker {
    #[wasm_bindgen(constructor)]
    pub fn new(export: &str) -> Result<Thinker> {
        Ok(Thinker(table::Thinker::new(read_export(export)?.seating()?)))
    }

    pub fn decide(&mut self, turn: &str) -> Result<JsValue> {
        Ok(to_js(&self.0.decide(turn)?))
    }
}
