//! What the page draws, as one viewer may see it. `page/types.d.ts` describes the JSON.

mod board;
mod drawn;
mod moves;

use std::collections::HashMap;

pub use board::Token;
use board::{Board, Focus};
use cardlaw_lang::ids::Seat;
use cardlaw_lang::value::Value as Thing;
use cardlaw_solver::{Action, CardOptions, OptionView, Panel, Recording, Solver, Viewer};
pub use drawn::Story;
use drawn::{Drawn, Step};
use moves::Clicks;
pub use moves::number_in;
use serde_json::{Map, Value, json};

use crate::error::ErrorCode;
use crate::faces::Face;
use crate::{Error, Position, Status};

/// A move is shown in about so many steps at most.
const MOST_STEPS: usize = 24;

/// What is printed on each card that has been drawn. It belongs to one game.
#[derive(Default)]
pub struct Faces(HashMap<String, (Face, Value)>);

impl Faces {
    /// Adds the faces of a board's cards to those that are sent, and gives each pile that has changed its own badges.
    fn add_to(&mut self, faces: &mut Map<String, Value>, board: &mut Board) {
        let Drawn { zones, seats, .. } = &mut board.drawn;
        let zones = zones.iter_mut().chain(seats.iter_mut().flat_map(|seat| &mut seat.zones));
        for pile in zones.flat_map(|zone| &mut zone.cards) {
            let (face, sent) = self.0.entry(pile.name.clone()).or_insert_with(|| {
                let face = Face::new(&board.position.card_text(pile.card));
                let sent = json!(face);
                (face, sent)
            });
            faces.entry(&pile.name).or_insert_with(|| sent.clone());
            if !pile.changes.is_empty() {
                pile.badges = Some(face.badges_with(&pile.changes));
            }
        }
    }
}

/// A position as it is put before one page.
#[derive(Clone)]
pub struct Scene {
    pub position: Position,
    pub viewer: Viewer,
    /// Whether the page's person decides in it.
    pub may_move: bool,
    /// What they have picked, and can put back.
    pub picked: Vec<Thing>,
}

impl Scene {
    pub fn reader(&self) -> Option<Seat> {
        if let Viewer::Seat(seat) = self.viewer { Some(seat) } else { None }
    }

    fn moves(&self) -> Vec<Action> {
        if self.may_move { self.position.inner.shown_moves() } else { Vec::new() }
    }

    fn board(&self, moves: &[Action]) -> Board<'_> {
        let mut distinct = moves.to_vec();
        self.position.inner.merge_near_twins(&mut distinct);
        let focus = Focus {
            picked: self.picked.clone(),
            in_moves: distinct.iter().flat_map(Action::items).collect(),
            by_place: moves.iter().filter_map(Action::place).map(|(zone, _)| zone).collect(),
            shows_hands: self.position.status() == Status::Finished,
        };
        Board::new(&self.position.inner, self.viewer, &focus)
    }

    /// For each token, all that it stands for.
    pub fn things(&self, tokens: &[Token]) -> Result<Vec<Vec<Thing>>, Error> {
        let board = self.board(&self.moves());
        let things = tokens.iter().map(|&token| Some(board.things(token)?.to_vec())).collect::<Option<Vec<_>>>();
        things
            .filter(|things| !things.is_empty())
            .ok_or_else(|| Error::new(ErrorCode::UnknownName, "that is not on the table", "point at something that is"))
    }

    /// All but the log. The host may be told of a fault in the rules, whose words are for a designer.
    pub fn describe(&self, faces: &mut Faces, is_host: bool) -> Value {
        let (inner, moves) = (&self.position.inner, self.moves());
        let (mut board, mut drawn) = (self.board(&moves), Map::new());
        faces.add_to(&mut drawn, &mut board);
        let (view, clicks) = (&board.view, Clicks::new(&board));
        let panel = |panel: &Panel| json!({ "title": panel.title, "lines": panel.lines, "shown": panel.is_shown });
        let refused =
            if self.may_move { inner.refused_moves(&mut Solver::default(), self.reader()) } else { Vec::new() };
        let [listed, ranges, more] = clicks.offer(&moves);
        let picking = inner.picking().filter(|picking| self.may_move && picking.most != Some(1));
        let mut scene = json!({
            "phase": view.phase,
            "active": view.active.to_string(),
            "deciding": self.position.deciding().map(|seat| seat.to_string()),
            "ending": self.ending(is_host),
            "winners": inner.winners().map(|seat| seat.to_string()).collect::<Value>(),
            "faces": drawn,
            "addedRules": view.added_rules,
            "prompt": view.prompt.as_ref().and_then(|_| inner.question()),
            "context": view.prompt_context,
            "picking": picking.map(|own| json!({ "picked": own.picked.len(), "fewest": own.fewest, "most": own.most })),
            "messages": view.messages,
            "panels": view.panels.iter().map(panel).collect::<Value>(),
            "choices": view.options.iter().filter(|_| self.may_move).map(|card| self.choice(card)).collect::<Value>(),
            "moves": listed,
            "ranges": ranges,
            "moreMoves": more,
            "takesCards": self.may_move && inner.takes_cards(),
            "refused": refused.iter().map(|action| clicks.describe(action)).collect::<Value>(),
            "design": (self.viewer == Viewer::Designer).then(|| self.design()),
        });
        if let (Value::Object(parts), Some(scene)) = (json!(board.drawn), scene.as_object_mut()) {
            scene.extend(parts);
        }
        scene
    }

    fn ending(&self, is_host: bool) -> Option<String> {
        let words = match self.position.status() {
            Status::Deciding(_) => return None,
            Status::Stalled(seat) if self.viewer != Viewer::Designer => {
                format!("The game is stalled: {} has no legal move.\nThe designer's switch shows why.", Seat::at(seat))
            }
            Status::Failed if !is_host => "A rule failed.\nThe host can see which.".to_owned(),
            _ => self.position.fault().map_or_else(
                |fault| format!("A rule failed.\n{fault}"),
                |()| self.position.clone().ending().unwrap_or_default().to_string(),
            ),
        };
        Some(anstream::adapter::strip_str(&words).to_string())
    }

    fn choice(&self, card: &CardOptions) -> Value {
        let option = |option: &OptionView| json!({ "move": self.position.inner.move_text(&option.action), "text": option.text, "refusal": option.refusal });
        json!({ "heading": card.heading, "text": card.description, "options": card.options.iter().map(option).collect::<Value>() })
    }

    fn design(&self) -> Value {
        let Position { game, start, .. } = &self.position;
        let scenario = start.scenario.as_ref().and_then(|name| game.scenario(name));
        json!({
            "seed": scenario.map_or(start.seed, |scenario| scenario.seed).to_string(),
            "rules": self.position.rules(None).unwrap_or_default(),
            "graph": game.phase_graph(),
        })
    }
}

/// What has happened since the log was `start` long, as the boards that it went through and what is said of each.
pub fn story(
    position: &Position,
    viewer: Viewer,
    (recording, start): &(Recording, usize),
    faces: &mut Faces,
) -> Option<Story> {
    let (inner, readers) = (&position.inner, viewer.readers(position.inner.players()));
    let (mut steps, mut drawn, mut told) = (Vec::new(), Map::new(), 0);
    for step in inner.story(recording, *start, &readers, MOST_STEPS) {
        let mut board = Board::new(&step.position, viewer, &Focus::default());
        faces.add_to(&mut drawn, &mut board);
        told += step.lines.len();
        let aim = step.aim.and_then(|[from, to]| Some([board.token(from)?, board.token(to)?]));
        steps.push(Step { lines: step.lines, phase: board.view.phase, pause: step.is_pause, aim, board: board.drawn });
    }
    let rest: Vec<String> = inner.log_since(*start, &readers).into_iter().skip(told).collect();
    (!steps.is_empty() || !rest.is_empty()).then_some(Story { steps, rest, faces: drawn })
}
