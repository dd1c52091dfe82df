//! The crepe program that turns rule matches into verdicts. This is the only copy of the precedence of rules.
//!
//! It decides *classes*: sets of candidate moves that the same rules match. Taken literally, "each preference in turn
//! drops the moves that break it, unless that would drop them all" recurses through negation. It comes to the same as
//! keeping the classes whose list of broken preferences is least in dictionary order, and that stratifies.

use cardlaw_lang::ids::{OperationId, RuleId, RuleNameId};
use cardlaw_lang::program::{Cause, Code, RuleKind};
use crepe::crepe;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

/// A sentence that matched. Instances of one sentence share a mark, except preferences, which are ordered by theirs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mark {
    pub seniority: u32,
    pub rule: RuleId,
}

/// All that a verdict depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub operation: OperationId,
    pub cause: Cause,
    /// Sorted, with no repeats.
    pub marks: SmallVec<[Mark; 8]>,
}

/// A place in the list of signatures being decided.
type Class = usize;

crepe! {
    @input
    struct Candidate(Class, OperationId);
    @input
    struct ByEffect(Class);
    @input
    struct Permits(Class, Mark);
    // A prohibition that matches, or a requirement that is not met.
    @input
    struct Forbids(Class, Mark);
    @input
    struct Disfavours(Class, Mark);
    @input
    struct Exempts(Class, Mark, RuleNameId);
    @input
    struct Named(Mark, RuleNameId);

    struct Warranted(Class);
    struct Breaks(Class, Mark);
    struct Ahead(Class, Class, Mark);
    struct Behind(Class, Class, Mark);
    struct Outdone(Class);
    @output
    struct Lifted(Class, Mark, Mark);
    @output
    struct Blocked(Class, Mark);
    @output
    struct Unpermitted(Class);
    @output
    struct Admissible(Class);
    @output
    struct Legal(Class);
    @output
    struct GivesWay(Class, Mark, Class);

    Lifted(class, rule, by) <- Exempts(class, by, name), Named(rule, name), Forbids(class, rule);
    Lifted(class, rule, by) <- Exempts(class, by, name), Named(rule, name), Disfavours(class, rule);
    Blocked(class, rule) <- Forbids(class, rule), !Lifted(class, rule, _);
    Breaks(class, rule) <- Disfavours(class, rule), !ByEffect(class), !Lifted(class, rule, _);

    Warranted(class) <- Permits(class, _);
    Warranted(class) <- ByEffect(class);
    Unpermitted(class) <- Candidate(class, _), !Warranted(class);
    Admissible(class) <- Warranted(class), !Blocked(class, _);

    // A rival outdoes a class by meeting a preference that the class breaks, having fallen behind on no earlier one.
    Ahead(rival, class, rule) <-
        Breaks(class, rule), Candidate(class, offered), Candidate(rival, offered), Admissible(rival), !Breaks(rival, rule);
    Behind(rival, class, rule) <-
        Ahead(rival, class, rule), Breaks(rival, earlier), (earlier < rule), !Breaks(class, earlier);
    Outdone(class) <- Ahead(rival, class, rule), !Behind(rival, class, rule);

    Legal(class) <- Admissible(class), !Outdone(class);
    GivesWay(class, rule, rival) <- Outdone(class), Ahead(rival, class, rule), Legal(rival);
}

/// What the program derived about one class.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    pub legal: bool,
    /// Legal, preferences aside.
    pub admissible: bool,
    pub unpermitted: bool,
    pub blocked_by: Vec<Mark>,
    /// Each rule with an exemption that lifts it.
    pub lifted: Vec<(Mark, Mark)>,
    /// Each preference in the way, with a legal class that meets it.
    pub gives_way: Vec<(Mark, usize)>,
}

/// Decides these classes together, as the rivals of one decision.
pub fn decide(code: &Code, classes: &[&Signature]) -> Vec<Verdict> {
    let mut runtime = Crepe::new();
    for (class, signature) in classes.iter().enumerate() {
        runtime.extend([Candidate(class, signature.operation)]);
        runtime.extend((signature.cause == Cause::Effect).then_some(ByEffect(class)));
        for &mark in &signature.marks {
            let rule = &code.rules[mark.rule];
            runtime.extend(rule.names.iter().map(|&name| Named(mark, name)));
            match rule.kind {
                RuleKind::Permission => runtime.extend([Permits(class, mark)]),
                RuleKind::Prohibition | RuleKind::Requirement => runtime.extend([Forbids(class, mark)]),
                RuleKind::Preference => runtime.extend([Disfavours(class, mark)]),
                RuleKind::Exemption(name) => runtime.extend([Exempts(class, mark, name)]),
                RuleKind::Trigger(..)
                | RuleKind::Continuous(_)
                | RuleKind::Check(_)
                | RuleKind::Panel(..)
                | RuleKind::Triggering(_) => {}
            }
        }
    }
    let (lifted, blocked, unpermitted, admissible, legal, gives_way) = runtime.run_with_hasher::<FxBuildHasher>();
    let mut verdicts = vec![Verdict::default(); classes.len()];
    legal.into_iter().for_each(|Legal(class)| verdicts[class].legal = true);
    admissible.into_iter().for_each(|Admissible(class)| verdicts[class].admissible = true);
    unpermitted.into_iter().for_each(|Unpermitted(class)| verdicts[class].unpermitted = true);
    blocked.into_iter().for_each(|Blocked(class, rule)| verdicts[class].blocked_by.push(rule));
    lifted.into_iter().for_each(|Lifted(class, rule, by)| verdicts[class].lifted.push((rule, by)));
    gives_way.into_iter().for_each(|GivesWay(class, rule, rival)| verdicts[class].gives_way.push((rule, rival)));
    for verdict in &mut verdicts {
        verdict.blocked_by.sort_unstable();
        verdict.lifted.sort_unstable();
        verdict.gives_way.sort_unstable();
    }
    verdicts
}
