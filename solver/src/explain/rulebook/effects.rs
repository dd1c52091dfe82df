//! An effect as numbered steps: its blocks, and which of its names a reader needs.

use cardlaw_lang::english::{capitalised, plural, sentence};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use rustc_hash::FxHashMap;

use super::document::Line;
use super::events::Event;
use super::outline::{Node, flatten, outline};
use super::scope::Scope;

/// A value of more parts than this keeps its name, even if it is read only once.
const MOST_UNNAMED: usize = 14;

#[derive(Default)]
struct Uses {
    bindings: usize,
    reads: usize,
    /// What the designer called it.
    word: Option<String>,
}

pub struct Writer<'b> {
    pub scope: Scope<'b>,
    uses: FxHashMap<Variable, Uses>,
    /// The sort of each pick in the effect.
    picks: Vec<Sort>,
    /// Whether the steps say how things are, and not what to do.
    pub is_lasting: bool,
}

fn variable_of(value: &Expr) -> Option<Variable> {
    if let ExprKind::Variable(variable) = value.as_unary(Unary::Members).unwrap_or(value).kind {
        Some(variable)
    } else {
        None
    }
}

impl<'b> Scope<'b> {
    pub fn effect(&self, body: BodyId) -> Vec<Line> {
        self.steps(body, false)
    }

    pub fn steps(&self, body: BodyId, is_lasting: bool) -> Vec<Line> {
        let mut nodes = outline(&self.book.simplifier, &self.book.code().bodies[body]);
        if matches!(nodes.last(), Some(Node::Step(Step::Return(None)))) {
            nodes.pop();
        }
        let mut writer = Writer { scope: self.clone(), uses: FxHashMap::default(), picks: Vec::new(), is_lasting };
        flatten(&nodes).into_iter().for_each(|node| writer.count(node));
        writer.lines(&nodes)
    }
}

impl Writer<'_> {
    fn count(&mut self, node: &Node) {
        let code = self.scope.book.code();
        if let Some(variable) = node.binds() {
            self.uses.entry(variable).or_default().bindings += 1;
        }
        let mut values = node.values();
        match node {
            Node::Step(Step::Pick(pick)) => self.picks.push(pick.selection.among.ty.sort),
            Node::Step(step @ Step::Tell { .. }) => values.extend(step.told_values()),
            Node::Step(Step::AddRule(id)) => {
                values.extend(&code.additions[*id].until_turn);
                // The rule reads them later, so they are never told by their values.
                code.additions[*id].keeps.iter().for_each(|(kept, _)| self.uses.entry(*kept).or_default().reads += 2);
            }
            _ => {}
        }
        for value in values.into_iter().map(|value| self.scope.book.simplifier.simplify(value)) {
            for (part, variable) in value.parts().into_iter().filter_map(|part| Some((part, variable_of(part)?))) {
                let uses = self.uses.entry(variable).or_default();
                uses.reads += 1;
                uses.word = uses.word.take().or_else(|| self.scope.written(part));
            }
        }
    }

    fn uses(&self, variable: Variable) -> &Uses {
        static NONE: Uses = Uses { bindings: 0, reads: 0, word: None };
        self.uses.get(&variable).unwrap_or(&NONE)
    }

    fn noun(&self, ty: Type) -> String {
        let noun = self.scope.book.noun(ty.sort);
        if ty.list { plural(&noun) } else { noun }
    }

    /// Names what a step gives. It returns the words that introduce the name, if a reader could not guess it.
    pub fn introduce(&mut self, variable: Variable, ty: Type, is_picked: bool) -> String {
        let (noun, uses) = (self.noun(ty), self.uses(variable));
        let (word, reads) = (uses.word.clone().filter(|word| *word != noun), uses.reads);
        let is_only_pick = is_picked && self.picks.iter().filter(|sort| sort.common(ty.sort).is_some()).count() == 1;
        let (name, is_told) = match word {
            Some(word) if !is_only_pick || uses.bindings > 1 => (format!("the {word}"), reads > 0),
            _ if is_picked => (format!("the chosen {noun}"), false),
            _ if ty.list => (format!("those {noun}"), false),
            _ => {
                let name = self.scope.pointer(variable, &noun);
                let is_told = reads > 0 && name != format!("that {noun}");
                (name, is_told)
            }
        };
        self.scope.name(variable, &name);
        if is_told { format!(", and call {} {name}", if ty.list { "them" } else { "it" }) } else { String::new() }
    }

    /// The name that a step gives to a value, if that is all that it does.
    fn naming(&self, node: &Node) -> Option<(Variable, Expr)> {
        let Node::Step(step) = node else { return None };
        Some(match step {
            Step::Assign(Assignment { target: Target::Variable(into), change: None, value }) => (*into, value.clone()),
            Step::Recall { card: value, into } | Step::Pack { list: value, into } => (*into, value.clone()),
            Step::Take { cards, count, into: into @ Variable::List(_) } => {
                (*into, cards.clone().binary(Binary::Take, count.clone(), cards.ty))
            }
            Step::Take { cards, into, .. } => (*into, cards.clone().unary(Unary::Top, cards.ty.element())),
            _ => return None,
        })
    }

    /// Whether a name says no more than its value would in its place.
    fn is_needless(&self, variable: Variable, value: &Expr, next: Option<&Node>) -> bool {
        let (uses, value) = (self.uses(variable), self.scope.simplify(value));
        let is_steady = |own: Variable| self.uses(own).bindings <= usize::from(!matches!(own, Variable::Register(_)));
        let reads_it = |next: &Node| {
            let parts = next.values().into_iter().flat_map(Expr::parts);
            !matches!(next, Node::While { .. }) && parts.filter_map(variable_of).any(|own| own == variable)
        };
        let is_small = value.parts().len() <= MOST_UNNAMED;
        is_steady(variable)
            && (value.as_constant().is_some()
                || variable_of(&value).is_some_and(is_steady)
                || uses.reads == 1 && is_small && next.is_some_and(reads_it))
    }

    fn name_value(&mut self, variable: Variable, value: &Expr, next: Option<&Node>) -> Option<Line> {
        if self.uses(variable).reads == 0 {
            return None;
        }
        if self.is_needless(variable, value, next) {
            self.scope.stand_in(variable, value.clone());
            return None;
        }
        // A loop that runs `at once` keeps each player's answer to an option until all have answered.
        if value.kind == ExprKind::Global(Global::Done) && self.uses(variable).word.is_none() {
            self.scope.name(variable, "the answer");
            return None;
        }
        let word = self.uses(variable).word.clone().unwrap_or_else(|| self.noun(value.ty));
        if value.ty == Type::BOOLEAN && self.scope.name_of(variable).is_none() {
            let test = self.scope.simplify(value);
            return Some(Line::new(match test.as_constant() {
                Some(truth) => format!("From here on, “{word}” is {}.", truth == true.into()),
                None => format!("Let “{word}” be true if {}, and false if not.", self.scope.claim(&test)),
            }));
        }
        // "Let the pot be the Pot" would leave a reader with two of them.
        let mut of_game = self.scope.book.schema().properties.values().filter(|own| own.holder == Holder::State);
        let word =
            if of_game.any(|own| own.term().eq_ignore_ascii_case(&word)) { format!("noted {word}") } else { word };
        let words = self.scope.say(value);
        Some(Line::new(match self.scope.name_of(variable) {
            Some(name) => sentence(&format!("from here on, let {name} be {words}")),
            None => {
                self.scope.name(variable, format!("the {word}"));
                format!("Let the {word} be {words}.")
            }
        }))
    }

    fn lines(&mut self, nodes: &[Node]) -> Vec<Line> {
        let mut lines = Vec::new();
        for (at, node) in nodes.iter().enumerate() {
            match self.naming(node) {
                Some((variable, value)) => lines.extend(self.name_value(variable, &value, nodes.get(at + 1))),
                None => self.node(node, nodes.get(at + 1), &mut lines),
            }
        }
        lines
    }

    fn block(&mut self, opening: &str, nodes: &[Node]) -> Option<Line> {
        Line::opening(&capitalised(opening), self.lines(nodes))
    }

    fn node(&mut self, node: &Node, next: Option<&Node>, lines: &mut Vec<Line>) {
        let line = match node {
            Node::Step(step) => return lines.extend(self.step(step)),
            Node::If { test, then, otherwise } => return self.branches("if", test, then, otherwise, lines),
            Node::Offer { offer, then, otherwise } => {
                let player = self.scope.say(&offer.player);
                let secretly = if offer.manner.in_secret { ", in secret," } else { "" };
                let asking = Event::new(player, "decide", "").instruction();
                if then.is_empty() && otherwise.is_empty() {
                    let question =
                        offer.manner.prompt.as_ref().map_or("yes or no".to_owned(), |own| self.scope.quote(own));
                    return lines.push(Line::new(sentence(&format!("{asking}{secretly} on {question}"))));
                }
                let steps = Some(self.lines(then)).filter(|steps| !steps.is_empty());
                let steps = steps.unwrap_or_else(|| vec![Line::new("Nothing.")]);
                lines.extend(Line::opening(&capitalised(&format!("{asking}{secretly} whether to do this")), steps));
                self.block("if not", otherwise)
            }
            Node::While { test, body } => {
                self.block(&format!("repeat for as long as {}", self.scope.claim(test)), body)
            }
            Node::Repeat { times, body } => self.block(&self.repeats(times, "do this"), body),
            Node::For { element, among, body, is_together } => {
                let among = self.scope.simplify(among);
                let each = self.scope.elements(self.scope.phraser(), &among, None).words(false);
                let (noun, word) = (self.noun(among.ty.element()), self.uses(*element).word.clone());
                let word = word.filter(|word| *word != noun);
                let pointer = self.scope.pointer(*element, &noun);
                let name = word.map_or(pointer, |word| format!("the {word}"));
                let called =
                    if name == format!("that {noun}") { String::new() } else { format!(", called {name} here") };
                self.scope.name(*element, name);
                let is_choosing = matches!(next, Some(Node::For { is_together: true, .. }));
                let manner = match among.kind {
                    _ if *is_together => " at the same time",
                    ExprKind::Global(Global::Players) if !is_choosing => " in turn",
                    _ => "",
                };
                let line = self.block(
                    &format!("{}for each {each}{manner}{called}", if *is_together { "then, " } else { "" }),
                    body,
                );
                self.scope.forget(*element);
                line
            }
            Node::Leave => Some(Line::new("Stop repeating, and go on to what follows.")),
            Node::Cost(body) => {
                self.block("pay this cost, which must be possible in full and within each value's limits", body)
            }
            Node::Stack(body) => self.block("put this on the stack, to be done when it resolves", body),
        };
        lines.extend(line);
    }

    /// "do this 3 times".
    pub fn repeats(&self, times: &Expr, what: &str) -> String {
        match self.scope.simplify(times).as_constant() {
            Some(_) => format!("{what} {} times", self.scope.say(times)),
            None => format!("{what} as many times as {}", self.scope.amount(times)),
        }
    }

    fn branches(&mut self, word: &str, test: &Expr, then: &[Node], otherwise: &[Node], lines: &mut Vec<Line>) {
        let (claim, denial) = (self.scope.claim(test), self.scope.claim(&test.clone().negated()));
        let Some(first) = self.block(&format!("{word} {claim}"), then) else {
            return lines.extend(self.block(&format!("{word} {denial}"), otherwise));
        };
        lines.push(first);
        match otherwise {
            [Node::If { test, then, otherwise }] => self.branches("otherwise, if", test, then, otherwise, lines),
            _ => lines.extend(self.block("otherwise", otherwise)),
        }
    }
}
