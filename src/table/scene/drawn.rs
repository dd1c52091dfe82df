//! A board and a story as they are sent. They are typed, since a tree of JSON values for each step of each seat's story
//! would take most of a move's time.

use cardlaw_lang::ids::CardId;
use cardlaw_solver::Stat;
use serde::Serialize;
use serde_json::{Map, Value};

use super::Token;
use crate::faces::Badge;

#[derive(Default, PartialEq, Serialize)]
pub struct Drawn {
    pub stats: Vec<Stat>,
    pub zones: Vec<Zone>,
    pub seats: Vec<Seat>,
    pub stack: Vec<Entry>,
    pub joins: Vec<(Token, String, Token)>,
}

#[derive(PartialEq, Serialize)]
pub struct Seat {
    pub name: String,
    pub token: Token,
    pub score: Option<String>,
    pub stats: Vec<Stat>,
    pub zones: Vec<Zone>,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Zone {
    pub name: String,
    pub parent: Option<String>,
    pub is_for_tag: bool,
    pub token: Token,
    pub shape: &'static str,
    pub is_sorted: bool,
    pub in_play: bool,
    pub is_hand: bool,
    pub in_middle: bool,
    pub hints: Vec<(usize, Vec<String>)>,
    pub cards: Vec<Pile>,
    pub places: Vec<Token>,
    pub gaps: Vec<Token>,
    pub size: usize,
    pub hidden: usize,
}

/// Like cards.
#[derive(PartialEq, Serialize)]
pub struct Pile {
    #[serde(skip)]
    pub card: CardId,
    pub name: String,
    pub text: String,
    pub token: Option<Token>,
    pub count: usize,
    pub changes: Vec<Stat>,
    /// These take the place of its face's badges, if any value has changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub badges: Option<Vec<Badge>>,
    pub depth: Option<usize>,
    pub picked: bool,
}

#[derive(PartialEq, Serialize)]
pub struct Entry {
    pub token: Token,
    pub words: String,
}

#[derive(Serialize)]
pub struct Story {
    pub steps: Vec<Step>,
    /// The lines that come after the last step.
    pub rest: Vec<String>,
    pub faces: Map<String, Value>,
}

#[derive(Serialize)]
pub struct Step {
    pub lines: Vec<String>,
    pub phase: String,
    pub pause: bool,
    pub aim: Option<[Token; 2]>,
    pub board: Drawn,
}
