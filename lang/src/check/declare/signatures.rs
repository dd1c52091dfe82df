//! Operations, relations and functions, by their parameters.

use super::Declarer;
use crate::check::Checker;
use crate::diagnostic::ErrorCode;
use crate::ids::*;
use crate::imports::Settlement;
use crate::limits;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, Name, Sentence, SentenceKind as Kind, TypeName};
use crate::value::Value;

impl<'m> Declarer<'m, '_> {
    /// Reports too many parameters, and two of one name. Gives those that count.
    fn named_once<'p>(&mut self, written: &'p [ast::Parameter]) -> &'p [ast::Parameter] {
        if let Some(extra) = written.get(limits::PARAMETERS) {
            let message = format!("there are more than {} parameters", limits::PARAMETERS);
            self.error(
                ErrorCode::OverLimit,
                extra.name.span,
                message,
                "keep some of the values in properties, or pick them in the body",
            );
        }
        let written = &written[..written.len().min(limits::PARAMETERS)];
        for (position, ast::Parameter { name, .. }) in written.iter().enumerate() {
            let earlier = written[..position].iter().find(|other| other.name.text == name.text);
            self.is_new(name, "parameter", earlier.map(|other| other.name.span));
        }
        written
    }

    /// With `may_read_state`, a range need not be known at load.
    fn parameters(&mut self, written: &[ast::Parameter], may_read_state: bool) -> Vec<Parameter> {
        let mut parameters: Vec<Parameter> = Vec::new();
        for ast::Parameter { name, ty, .. } in self.named_once(written) {
            let sort = match self.type_named(ty).sort {
                Sort::Tag(None) if name.text == "Reason" => Sort::Tag(Some(TagSetId::REASONS)),
                sort => sort,
            };
            let is_set = ty.list && may_read_state && sort != Sort::Broken;
            if ty.list && !may_read_state {
                self.error(
                    ErrorCode::WrongType,
                    ty.name.span,
                    "a relation's parameter cannot be a list",
                    "declare it as one value, or define a function",
                );
            } else if is_set && parameters.len() + 1 < written.len() {
                self.error(
                    ErrorCode::WrongArguments,
                    name.span,
                    "only an operation's last parameter can be a list",
                    "move it to the end; pick a second list in the body",
                );
            }
            let sort = sort.listed().filter(|_| is_set && parameters.len() + 1 == written.len()).unwrap_or(sort);
            let mut parameter = Parameter::new(&name.text, sort);
            if let (true, Sort::Number, Some((low, Some(high)))) = (may_read_state, sort, ty.range.as_deref()) {
                let known = |checker: &mut Checker| Some([low, high].map(|own| checker.single_constant(own, sort)));
                parameter.has_live_range = self.checker().speculate(known).is_none();
            }
            if !parameter.has_live_range {
                // After a mistake, any range will do to keep it from being reported as missing.
                parameter.range =
                    self.range(ty, sort, limits::RANGE.unsigned_abs()).or(ty.range.as_ref().map(|_| 0..=0));
            }
            parameters.push(parameter);
        }
        parameters
    }

    pub(super) fn functions(&mut self) {
        for sentence in self.sentences.clone() {
            let Kind::Function { redefines, name, parameters, result } = &sentence.kind else { continue };
            self.refuse_sources(parameters);
            let parameters = self.named_once(parameters).iter();
            let parameters = parameters.map(|own| (own.name.text.clone(), self.function_type(&own.ty))).collect();
            let signature = Signature { parameters, result: self.function_type(result) };
            if *redefines {
                self.redefine_function(name, signature, sentence);
                continue;
            }
            let zones = &self.out.schema.zone_kinds;
            let zone = zones.find(&name.text).filter(|&kind| zones[kind].each.is_some()).map(|kind| zones.span(kind));
            let operations = &self.out.schema.operations;
            self.is_new(name, "name", zone.or(operations.find(&name.text).map(|id| operations.span(id))));
            let id =
                self.define(|schema| &mut schema.functions, name, ("function", Settlement::ShareOrRedefine), signature);
            self.out.functions.extend(id.map(|id| (id, sentence)));
        }
    }

    /// Imports are declared first, so the last redefinition stands, and every caller gets it.
    fn redefine_function(&mut self, name: &Name, signature: Signature, sentence: &'m Sentence) {
        let mut checker = self.checker();
        let Some(id) = checker.look_up(&checker.schema.functions, name, "function", "write `define` for a new one")
        else {
            return;
        };
        let types = |own: &Signature| own.parameters.iter().map(|(_, ty)| *ty).chain([own.result]).collect::<Vec<_>>();
        let (functions, old) = (&mut self.out.schema.functions, &mut self.out.functions[id.index()].1);
        if old.span.file == sentence.span.file {
            self.error(
                ErrorCode::BadRedefinition,
                name.span,
                "`redefine` replaces an import's function, and this file has its own",
                "change that definition instead",
            );
        } else if types(&functions[id]) != types(&signature) {
            let help = format!("give it the types that it has at {}", self.sources.place(functions.span(id)));
            self.error(
                ErrorCode::BadRedefinition,
                name.span,
                format!("this changes what `{}` takes or gives", name.text),
                help,
            );
        } else {
            (*functions.entry_mut(id), *old) = (signature, sentence);
        }
    }

    fn refuse_sources(&mut self, parameters: &[ast::Parameter]) {
        for among in parameters.iter().filter_map(|own| own.among.as_ref()) {
            self.error(
                ErrorCode::Unsupported,
                among.span,
                "a function is given its list, so nobody picks it from anywhere",
                "remove `in …`",
            );
        }
    }

    fn function_type(&mut self, written: &TypeName) -> Type {
        if let Some((low, _)) = written.range.as_deref() {
            self.error(
                ErrorCode::Unsupported,
                low.span,
                "a function's numbers have no range",
                "write `(Number)`; `Min(…)` and `Max(…)` bound a value",
            );
        }
        let ty = self.flat_type(written);
        ty.sort.listed().filter(|_| written.is_nested).map_or(ty, Sort::many)
    }

    /// `Name(…)` must mean one thing.
    fn refuse_function_name(&mut self, name: &Name) {
        let functions = &self.out.schema.functions;
        self.is_new(name, "name", functions.find(&name.text).map(|id| functions.span(id)));
    }

    /// The bounds of `(Number from … to …)`, if they hold at most `most` numbers.
    pub(super) fn range(&mut self, ty: &TypeName, sort: Sort, most: u64) -> Option<std::ops::RangeInclusive<i64>> {
        let (low, high) = ty.range.as_deref()?;
        let span = low.span.to(high.as_ref().unwrap_or(low).span);
        let mut number = |bound: &ast::Expr| Value::number(self.checker().single_constant(bound, Sort::Number));
        let (low, high) = (number(low)?, high.as_ref().map_or(Some(i64::MAX), number)?);
        if sort != Sort::Number {
            self.error(ErrorCode::WrongType, span, "only a `Number` can have a range", "write `(Number from 0 to 9)`");
        } else if low > high {
            self.error(
                ErrorCode::InvalidValue,
                span,
                format!("no number is from {low} to {high}"),
                "put the smaller bound first",
            );
        } else if high.abs_diff(low) >= most {
            self.error(
                ErrorCode::OverLimit,
                span,
                format!("a parameter's range holds at most {most} numbers"),
                "give it two bounds, closer together",
            );
        } else {
            return Some(low..=high);
        }
        None
    }

    pub(super) fn operations(&mut self) {
        for sentence in self.sentences.clone() {
            match &sentence.kind {
                Kind::Relation { name, parameters } => {
                    self.refuse_function_name(name);
                    let parameters = self.parameters(parameters, false);
                    self.define(|schema| &mut schema.relations, name, ("relation", Settlement::Share), parameters);
                }
                Kind::Operation(operation) => self.operation(operation, sentence),
                _ => {}
            }
        }
    }

    fn operation(&mut self, operation: &ast::Operation, sentence: &'m Sentence) {
        let (name, mut parameters) = (&operation.name, self.parameters(&operation.parameters, true));
        self.refuse_function_name(name);
        if !matches!(parameters.first(), Some(Parameter { sort: Sort::Player | Sort::Broken, .. })) {
            let help = format!("start with `{}(Originator (Player), …)`", name.text);
            self.error(
                ErrorCode::WrongArguments,
                name.span,
                "an operation's first parameter is the player who acts",
                help,
            );
            parameters.insert(0, Parameter::new("Originator", Sort::Player));
            parameters.truncate(limits::PARAMETERS);
        }
        if operation.redefines {
            return self.redefine_operation(name, parameters, sentence);
        }

        let operations = &self.out.schema.operations;
        let id = match operations.find(&name.text).filter(|&id| operations.span(id).placed().is_none()) {
            None => self.define(
                |schema| &mut schema.operations,
                name,
                ("operation", Settlement::ShareOrRedefine),
                parameters,
            ),
            Some(id) => {
                let same = |(own, given): (&Parameter, &Parameter)| {
                    own.name == given.name && own.sort.common(given.sort).is_some()
                };
                let is_same =
                    operations[id].len() == parameters.len() && operations[id].iter().zip(&parameters).all(same);
                let is_harmless = is_same && operation.shortcut.is_none() && sentence.block.is_none();
                if !is_harmless {
                    let help =
                        format!("it is `{}`; choose another name", Schema::signature(&name.text, &operations[id]));
                    self.error(
                        ErrorCode::BadRedefinition,
                        name.span,
                        format!("`{}` is built in, and cannot be defined differently", name.text),
                        help,
                    );
                }
                is_harmless.then_some(id)
            }
        };
        self.out.operations.extend(id.map(|id| (id, sentence)));
        let schema = &mut self.out.schema;
        if let Some(id) = id
            && let [others @ .., last] = &schema.operations[id][..]
            && last.set_of().is_some()
        {
            let others = others.to_vec();
            schema.set_moves.push((id, schema.operations.add_namesake(id, others)));
        }
    }

    /// The rules, triggers and `written` sentences that it has go on applying.
    fn redefine_operation(&mut self, name: &Name, parameters: Vec<Parameter>, sentence: &'m Sentence) {
        let mut checker = self.checker();
        let Some(id) = checker.look_up(&checker.schema.operations, name, "operation", "write `define` for a new one")
        else {
            return;
        };
        let (operations, old) = (&self.out.schema.operations, self.out.operations.iter().rfind(|(own, _)| *own == id));
        let (message, help) = match old.filter(|_| operations.span(id).placed().is_some()) {
            None => (format!("`{}` is built in", name.text), "write a rule or an `instead of` for it".to_owned()),
            Some((_, old)) if old.span.file == sentence.span.file => (
                "`redefine` replaces an import's operation, and this file has its own".to_owned(),
                "change that definition instead".to_owned(),
            ),
            Some(_) if operations[id] != parameters || self.out.schema.opener_of(id).is_some() => (
                format!("this changes what `{}` takes", name.text),
                format!(
                    "give it the parameters that it has at {}, none of them a list",
                    self.sources.place(operations.span(id))
                ),
            ),
            Some(_) => return self.out.operations.push((id, sentence)),
        };
        self.error(ErrorCode::BadRedefinition, name.span, message, help);
    }

    /// In the order of their ids.
    pub(super) fn built_in_operations(&mut self) {
        let (item, reason) = (Sort::Item(None), ("Reason", Sort::Tag(Some(TagSetId::REASONS))));
        let operations: [(&str, &[(&str, Sort)]); 8] = [
            ("Move", &[("Card", item), reason, ("Source", Sort::Zone), ("Destination", Sort::Zone)]),
            ("Transition", &[("Target", Sort::State)]),
            ("Shuffle", &[("Zone", Sort::Zone)]),
            ("Pick", &[("Item", Sort::Any), reason]),
            ("Find", &[("Item", item), reason]),
            ("Done", &[]),
            ("Accept", &[]),
            ("Decline", &[]),
        ];
        operations.into_iter().for_each(|(name, rest)| _ = self.built_in_operation(name, rest));
    }

    pub(super) fn built_in_operation(&mut self, name: &str, rest: &[(&str, Sort)]) -> OperationId {
        let all = [("Originator", Sort::Player)].into_iter().chain(rest.iter().copied());
        let parameters = all.map(|(name, sort)| Parameter::new(name, sort)).collect();
        self.out.schema.operations.intern(name, Span::default(), parameters)
    }
}
