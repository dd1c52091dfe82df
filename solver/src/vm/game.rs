//! A game's tables and its compiled routines.

use std::sync::{Arc, OnceLock};

use cardlaw_lang::program::Program;

use crate::compile::{Library, Routines};
use crate::state::{Solved, World};
use crate::tables::Tables;

/// Immutable, and shared by every position and thread.
#[derive(Debug)]
pub struct Game {
    pub(super) tables: Tables,
    routines: Routines,
    /// Before set-up: every card in `Input.Deck`.
    pub(crate) blank: World,
    /// By stratum, the facts of those that read nothing that changes.
    pub(super) fixed_facts: Vec<OnceLock<Arc<Solved>>>,
}

impl Game {
    /// Fails only if a fact that holds before play cannot be worked out, say for a division by zero.
    pub fn new(program: Program) -> Result<Arc<Game>, cardlaw_lang::Mistakes> {
        let (routines, fixed_facts) = (Routines::new(&program), vec![OnceLock::new(); program.code.logic.strata.len()]);
        let tables = Tables::new(program);
        let mut game = Game { blank: World::blank(&tables), tables, routines, fixed_facts };
        if let Err(fault) = game.solve_fixed_types() {
            return Err(cardlaw_lang::Mistakes { diagnostics: vec![fault], sources: game.tables.program.sources });
        }
        // What was compiled on the way did not know those types to be fixed.
        game.routines.forget_tables();
        Ok(Arc::new(game))
    }

    /// Its compiled code, for the most players that it allows.
    pub fn printed_routines(&self) -> Vec<crate::compile::PrintedRoutine> {
        self.library().printed_routines(self.schema().most_players)
    }

    #[inline(always)]
    pub(crate) fn library(&self) -> Library<'_> {
        Library { tables: &self.tables, routines: &self.routines }
    }
}

impl std::ops::Deref for Game {
    type Target = Tables;

    #[inline(always)]
    fn deref(&self) -> &Tables {
        &self.tables
    }
}
