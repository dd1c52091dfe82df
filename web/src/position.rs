//! Playing a game.

use cardlaw::{Bot, Seating};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::game::Game;
use crate::values::{Result, from_js, to_js};

#[wasm_bindgen]
pub struct Position(pub(crate) cardlaw::Position);

#[wasm_bindgen]
impl Position {
    pub fn load(save: &JsValue) -> Result<Position> {
        Ok(Position(cardlaw::Position::load(&from_js::<String>("save", save)?)?))
    }

    pub fn save(&self) -> String {
        self.0.save()
    }

    pub fn fork(&self) -> Position {
        Position(self.0.clone())
    }

    pub fn game(&self) -> Game {
        Game(self.0.game().clone())
    }

    #[wasm_bindgen(getter)]
    pub fn players(&self) -> usize {
        self.0.players()
    }

    #[wasm_bindgen(getter)]
    pub fn status(&self) -> String {
        self.0.status().name().to_owned()
    }

    #[wasm_bindgen(getter, js_name = toMove)]
    pub fn to_move(&self) -> JsValue {
        to_js(&self.0.to_move())
    }

    #[wasm_bindgen(getter)]
    pub fn scores(&self) -> JsValue {
        to_js(&self.0.exact_scores())
    }

    #[wasm_bindgen(getter)]
    pub fn winners(&self) -> JsValue {
        to_js(&self.0.winners())
    }

    pub fn history(&self) -> JsValue {
        to_js(&self.0.history().map(|(seat, text)| json!({ "seat": seat, "move": text })).collect::<Vec<_>>())
    }

    #[wasm_bindgen(js_name = legalMoves)]
    pub fn legal_moves(&self) -> JsValue {
        to_js(&self.0.legal_moves())
    }

    pub fn play(&mut self, text: &JsValue) -> Result<()> {
        Ok(self.0.play(&from_js::<String>("move", text)?)?)
    }

    pub fn undo(&mut self) -> bool {
        self.0.undo()
    }

    pub fn why(&mut self, topic: &JsValue, seat: &JsValue) -> Result<JsValue> {
        let topic: String = from_js("topic", topic)?;
        Ok(to_js(&self.0.why_for(from_js("seat", seat)?, &topic)?))
    }

    pub fn view(&self, seat: &JsValue) -> Result<JsValue> {
        Ok(to_js(&self.0.view(from_js("seat", seat)?)?))
    }

    #[wasm_bindgen(js_name = botMove)]
    pub fn bot_move(&mut self, bot: &JsValue) -> Result<JsValue> {
        // Parsing a name would look for a file, and bring in the code for that.
        let bot = match bot.as_string() {
            Some(name) => from_js("bot", &to_js(&json!({ "name": name })))?,
            None => from_js::<Option<Bot>>("bot", bot)?.unwrap_or_else(|| Seating::default().bots()[0].clone()),
        };
        let seed = self.0.start().seed;
        Ok(to_js(&self.0.choose(&bot, seed)?))
    }
}
