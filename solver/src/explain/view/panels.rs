//! The panels in force. Each is read by running it on a copy of the position.

use cardlaw_lang::diagnostic::Diagnostic;
use cardlaw_lang::ids::OperationId;
use cardlaw_lang::program::{RuleKind, Seats};

use crate::explain::Reader;
use crate::position::{Position, Solver};
use crate::state::{Instance, Log};
use crate::tables::Role;
use crate::vm::Meter;

#[derive(Clone, Debug)]
pub struct Panel {
    pub title: String,
    pub lines: Vec<String>,
    /// Whether it belongs with the table, and not only behind its title.
    pub is_shown: bool,
}

impl Reader<'_> {
    pub(super) fn panels(self) -> Vec<Panel> {
        // A panel is written for one seat.
        if self.others != Seats::NONE {
            return Vec::new();
        }
        let (meter, mut panels) = (Meter::default(), Vec::new());
        let sight = self.sight(self.position.context(&meter));
        sight.context.in_force(OperationId::TRANSITION, Role::Panel, |panel| {
            if sight.may_quote(panel) {
                panels.extend(self.panel(panel));
            }
        });
        panels
    }

    fn panel(self, panel: Instance) -> Option<Panel> {
        let mut copy = Position { log: Some(Log::default()), ..self.position.without_moves() };
        copy.state.failure = None;
        let reader = self.seat.unwrap_or(self.position.deciding());
        copy.with_machine(&mut Solver::default(), |machine| machine.read_panel(panel, reader));
        let fault = copy.state.failure.map(|fault| self.fault_words(&fault));
        let mut lines = copy.log?.messages(Seats::NONE).into_iter().chain(fault);
        let is_shown = matches!(self.position.game.code().rules[panel.rule].kind, RuleKind::Panel(_, true));
        Some(Panel { title: lines.next()?, lines: lines.collect(), is_shown })
    }

    pub(super) fn fault_words(self, fault: &Diagnostic) -> String {
        let place = fault.span.map(|span| format!(" at {}", self.position.game.program.sources.place(span)));
        format!("[error{}: {}]", place.unwrap_or_default(), fault.message)
    }
}
