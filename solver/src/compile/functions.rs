//! A game's functions, and their calls. A small one that does not recurse is compiled into its caller.

use cardlaw_lang::ids::FunctionId;
use cardlaw_lang::limits::PARAMETERS;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;

use super::builder::Compiler;
use super::{Argument, FunctionCall, Library, ListSlot, OUTPUT, Op, Routine, Slot};

/// A function's routine finds its arguments in the first slots, and those that are lists from this one on.
pub const FIRST_LIST_ARGUMENT: usize = OUTPUT.0 as usize + 1;

pub(super) fn routine(library: Library, id: FunctionId) -> Routine {
    let (body, parameters) =
        (&library.tables.code().functions[id].body, &library.tables.schema().functions[id].parameters);
    let mut compiler = Compiler::new(library, PARAMETERS, FIRST_LIST_ARGUMENT + parameters.len());
    (compiler.span, compiler.names.is_worded) = (body.span, false);
    for (at, _) in parameters.iter().enumerate().filter(|(_, (_, ty))| ty.list) {
        let list = compiler.list(FIRST_LIST_ARGUMENT + at);
        compiler.names.registers[at] = compiler.mark(list);
    }
    compiler.giving(body)
}

impl Compiler<'_> {
    /// Gives the slot of the function's value, or adds its list to `list`.
    pub(super) fn call_function(
        &mut self,
        id: FunctionId,
        arguments: &[Expr],
        list: Option<ListSlot>,
        span: Span,
    ) -> Slot {
        let slots: Vec<Slot> = arguments.iter().map(|argument| self.bound(argument)).collect();
        let Function { body, is_recursive } = &self.game.code().functions[id];
        if *is_recursive || !self.has_room_for(self.library.function_size(id)) {
            let arguments = slots.iter().map(|&slot| self.marked(slot).map_or(Argument::One(slot), Argument::Many));
            let (call, to) =
                (FunctionCall { function: id, arguments: arguments.collect(), list }.into(), self.temporary());
            self.emit_at(span, Op::CallFunction { to, call });
            return to;
        }
        self.inlining_depth += 1;
        let result = self.with_only(&slots, |this| {
            list.into_iter().for_each(|list| this.append(list, body));
            this.value(body)
        });
        self.inlining_depth -= 1;
        result
    }

    /// `let`, in a function.
    pub(super) fn naming<T>(
        &mut self,
        name: Register,
        [value, body]: &[Expr; 2],
        compile: impl FnOnce(&mut Self, &Expr) -> T,
    ) -> T {
        let slot = self.bound(value);
        self.with(name, &[slot], |this| compile(this, body))
    }
}
