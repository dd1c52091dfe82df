//! Syntax errors in a designer's words: what went wrong, and how the sentence is spelt.

use std::convert::Infallible;

use lalrpop_util::ParseError;

use super::ast::{Sentence, SentenceKind};
use super::layout::Outline;
use super::token::{KEYWORDS, Lexeme, Token, is_keyword};
use crate::diagnostic::{Diagnostic, ErrorCode, Fix};
use crate::english::{Help, capitalised, closest, list};
use crate::source::Span;

/// The words that mark a sentence, and an example of it. The first entry whose words all appear is the one meant.
pub const BUILT_IN_SENTENCES: &[(&str, &str)] = &[
    ("define game", "define game \"Name\" for 2 to 4 players."),
    ("define zone", "define zone Hand for each Player, visible to Owner."),
    ("define tag", "define tag Suit { Clubs, Hearts }"),
    ("define group", "define group Turn { DrawPhase, PlayPhase }"),
    ("define teams", "define teams { P1, P3 }, { P2, P4 }."),
    ("define layers", "define layers { Types, Base, Boost }"),
    ("redefine function", "redefine function IsSet(Cards (list of Card)) (Boolean): return CONDITION."),
    ("redefine operation", "redefine operation Draw(Originator (Player)): SENTENCE."),
    ("redefine", "redefine property Card.Heavy (Boolean) is Card.Weight > 2."),
    ("define property", "define property Player.Life (Number) = 3."),
    ("define option", "define option Limit (Number) = 5."),
    ("define relation", "define relation Beats(A (Item), B (Item))."),
    ("define operation", "define operation Activate(Originator (Player), Card (Item))."),
    ("define function", "define function Double(N (Number)) (Number): return 2 * N."),
    ("define phases", "define phases Start, Deal, Bidding until CONDITION, Playing."),
    ("define winners", "define winners as Players where CONDITION."),
    ("define plays", "define plays { Play, Cast }"),
    ("define categories", "define categories { Minion, Spell }"),
    ("define section", "define section \"Tips\": \"Keep a low heart.\"."),
    ("define state", "define state PlayPhase."),
    ("define transition", "define transition Setup to PlayPhase."),
    ("import cards", "import cards from \"cards.csv\"."),
    ("import decks", "import decks from \"decks/ash.txt\", \"decks/tide.txt\"."),
    ("objects", "cards that move are new objects."),
    ("import", "import \"house/short.law\" with Limit = 3."),
    ("scenario", "scenario \"Name\":"),
    ("given", "given \"Oak Arm\", \"Tin Head\" in P1.Hand."),
    ("expect", "expect Play(P1, \"Oak Arm\") is not allowed by \"Rule name\"."),
    ("do", "do Play(P1, \"Oak Arm\")."),
    ("add rule", "add rule named \"Name\" until EndTurn:"),
    ("remove", "remove rule named \"Name\"."),
    ("rule", "rule \"Name\":"),
    ("continuously", "continuously for Card in *.Field where CONDITION: in Boost: Card.Power += 1."),
    ("check", "check Card is in *.Field and Card.Damage > 2 then SENTENCE."),
    ("stack", "on the stack: SENTENCE."),
    ("require", "require CONDITION because \"Reason\"."),
    ("copy", "create a copy of Card in ZONE."),
    ("face turn", "turn Card face down."),
    ("points", "Originator points out Cards in ZONE where CONDITION."),
    ("resolve", "resolve State.Stack.Top."),
    ("cancel", "cancel Entry."),
    ("reads", "Chosen reads Black for White."),
    ("after step", "after Simulate(_) at step 10 when CONDITION then …"),
    ("instead", "instead of Draw(_) when CONDITION then …"),
    ("before", "before Draw(_) when CONDITION then …"),
    ("after", "after Play(_, _) when CONDITION then …"),
    ("during", "during PlayPhase:"),
    ("when", "when CONDITION then Play(_, _) is not allowed."),
    ("such", "Owner picks 3 or more Cards in Owner.Hand such that CONDITION."),
    ("panel", "panel \"Stores\": \"Food: {State.Food}\"."),
    ("picks", "Owner picks 2 Cards for Reason in Owner.Hand where Card.Type is Arm."),
    ("identifies", "Opponent identifies Card in Opponent.Hand."),
    ("targets", "Owner targets Card in *.PlayArea."),
    ("reveals", "Owner reveals Card from State.General.Draw."),
    ("looks", "Owner looks at Opponent.Hand."),
    ("if", "if CONDITION then SENTENCE."),
    ("while", "while CONDITION: SENTENCE."),
    ("repeat", "repeat 3 times: SENTENCE."),
    ("option", "option for Owner: SENTENCE."),
    ("let", "let Best = Owner.Hand.Highest(Card.Rank)."),
    ("find", "find all Cards in Owner.Hand where Card.Type is Arm."),
    ("move", "move Card to Owner.Hand."),
    ("create", "create \"Token\" in Owner.Field."),
    ("tell", "tell Owner \"You rolled {Roll}\"."),
    ("leave", "leave loop."),
    ("shuffle from", "shuffle State.General.Draw from depth 0.0 to 0.5."),
    ("shuffle", "shuffle State.General.Draw."),
    ("deal", "deal 5 from State.General.Draw."),
    ("take", "take Card from State.General.Draw."),
    ("transition", "transition to PlayPhase."),
    ("for", "for Player in Players: SENTENCE."),
    ("lowest", "lowest Score wins."),
];

/// Explains why the grammar refused `words`, which make up `outline` unless they are a lone value.
pub fn explain(
    error: &ParseError<usize, Token, Infallible>,
    words: &[Lexeme],
    whole: Span,
    outline: Option<&Outline>,
) -> Diagnostic {
    let (found, expected) = match error {
        ParseError::UnrecognizedToken { token: (start, ..), expected } => (Some(*start), &expected[..]),
        ParseError::UnrecognizedEof { expected, .. } => (None, &expected[..]),
        ParseError::ExtraToken { token: (start, ..) } | ParseError::InvalidToken { location: start } => {
            (Some(*start), &[][..])
        }
        ParseError::User { error } => match *error {},
    };
    let expected: Vec<&str> = expected.iter().map(|token| token.trim_matches('"')).collect();
    let found = found.and_then(|start| words.iter().position(|word| word.span.start as usize == start));
    let span = found.map_or(words.last().map_or(whole, |last| last.span), |at| words[at].span);
    let message = match found.map(|at| &words[at].token) {
        Some(token) => format!("{} does not belong here", describe(token)),
        None if words.is_empty() => "something is missing here".to_owned(),
        None => "this sentence stops too soon".to_owned(),
    };
    let help = found.and_then(|at| known_slip(words, at, &expected, outline)).unwrap_or_else(|| {
        let example = outline
            .and_then(|outline| example(words, outline))
            .map(|example| format!("it is written like `{example}`"));
        wanted(&expected).into_iter().chain(example).collect::<Vec<_>>().join("; ").into()
    });
    Diagnostic::error(ErrorCode::Syntax, span, message).help(if help.text.is_empty() {
        "end the sentence before this".into()
    } else {
        help
    })
}

fn known_slip(words: &[Lexeme], at: usize, expected: &[&str], outline: Option<&Outline>) -> Option<Help> {
    if outline.is_some_and(|outline| outline.block.is_some())
        && matches!(words, [a, b, ..] if matches!(a.token, Token::Name(_)) && b.token.is("("))
    {
        return Some(OPERATION_WITH_BODY.into());
    }
    if let Token::Name(first) = words[0].token
        && first != "Effect"
        && is_keyword(&first.to_lowercase())
        && at <= 1
    {
        return Some(Help::keyword_case(&first.to_lowercase()));
    }
    if words.iter().any(|word| word.token == Token::Member("History"))
        && words[at].token.is_any(&["<", "<=", ">", ">=", "is"])
    {
        return Some(HISTORY.into());
    }
    let has = |key: &str| words.iter().any(|word| word.token.is(key));
    if words[0].token.is("expect") && has("and") && (has("is allowed") || has("is not allowed")) {
        return Some("give each move an `expect` of its own".into());
    }
    if outline.is_some_and(|outline| outline.is_field) && words.get(1).is_some_and(|word| word.token.is("for")) {
        return Some("it is written like `Card for each Rank, Suit where Rank > Six:`".into());
    }
    if words[0].token == Token::Name("Effect") {
        return Some("it is written like `Effect \"Feast\" saying \"…\" when CONDITION because \"…\":`".into());
    }
    if words[0].token.is("create") {
        return Some("it is written like `create 2 \"Token\" in Owner.Field.`".into());
    }
    if words[..at].iter().any(|word| word.token.is("random")) && !has("at") {
        return Some("it is written like `(random 1 to 6)`".into());
    }
    let follows = |keys: &[&str]| at > 0 && words[at - 1].token.is_any(keys);
    let is_pattern = matches!(words, [name, open, ..] if matches!(name.token, Token::Name(_)) && open.token.is("("));
    Some(match &words[at].token {
        Token::Word(word) if is_pattern && let Some(near) = closest(word, ["allowed", "necessary", "exempt"]) => {
            Help::did_you_mean(near)
        }
        Token::Word(_) if is_pattern && follows(&["is", "not"]) => {
            "a rule ends in `is allowed`, `is not allowed`, `is necessary` or `is exempt from \"Name\"`".into()
        }
        Token::Word("secretly") => "write `in secret`".into(),
        Token::Word("impossible") => "write `is not possible`".into(),
        Token::Key("to") if words[0].token.is("for") => "numbers are counted as `for N from 1 to 3`".into(),
        Token::Word("otherwise" | "elif") => "write `else`, or `else if`".into(),
        Token::Word(_) if at == 1 && words[0].token == Token::Name("Card") => "copies are written `Card (4):`".into(),
        Token::Key(":") => "a parameter's type goes in brackets: `Target (Player)`".into(),
        Token::Key(",") if outline.is_none() && at > 0 && matches!(words[at - 1].token, Token::Number(_)) => {
            "a decimal is written with a point, as in `0.25`".into()
        }
        Token::Key("#") if at == 0 => "a comment starts with `//`".into(),
        Token::Key("+") if follows(&["+"]) => "write `+= 1`".into(),
        Token::Key("=" | "==") if expected.contains(&"is") => "to compare two values, write `is`".into(),
        Token::Key("random") if at > 0 && !follows(&["at"]) => "put it in brackets: `(random 1 to 6)`".into(),
        Token::Key("!=") => "write `is not`".into(),
        Token::Key("find") => "`find` is a value only in brackets: `(find Cards in Owner.Hand).Count`".into(),
        Token::Word(word) => {
            let wanted = expected.iter().flat_map(|token| token.split(' ')).filter(|word| is_keyword(word));
            match closest(word, wanted)
                .or_else(|| closest(word, KEYWORDS.iter().copied()).filter(|_| !expected.contains(&"name")))
            {
                Some(keyword) => Help::did_you_mean(keyword),
                None if at == 0 => Help::did_you_mean(closest(word, KEYWORDS.iter().copied())?),
                None if expected.contains(&"name") => Help::name_case(&capitalised(word)),
                None => return None,
            }
        }
        Token::Name(name) if expected.contains(&name.to_lowercase().as_str()) && is_keyword(&name.to_lowercase()) => {
            Help::keyword_case(&name.to_lowercase())
        }
        _ if words[at].indent.is_some() && at > 0 => "is a full stop missing from the line above?".into(),
        _ => return None,
    })
}

/// How to ask about the past.
pub const HISTORY: &str =
    "write `State.History.CurrentTurn.Count(Play(_, Card.Type is Thing, _)) > 0`, with a pattern of your own";

const OPERATION_WITH_BODY: &str = "an operation of your own is written `define operation Serve(Originator (Player), Amount (Number)):`, then its body";

fn example(words: &[Lexeme], outline: &Outline) -> Option<&'static str> {
    if outline.is_field {
        let is_event = words[0].token == Token::Name("Event");
        return Some(if is_event { "Event: Play as Card" } else { "Category: Arm, Equipment" });
    }
    let outer: Vec<&Token> =
        super::with_depth(words).filter(|(depth, _)| *depth == 0).map(|(_, word)| &word.token).collect();
    let starts =
        |marks: &str| outer.first().is_some_and(|first| marks.split(' ').next().is_some_and(|mark| first.is(mark)));
    let appears = |marks: &str| marks.split(' ').all(|mark| outer.iter().any(|token| token.is(mark)));
    let candidates = || BUILT_IN_SENTENCES.iter().filter(|(marks, _)| appears(marks));
    candidates().find(|(marks, _)| starts(marks)).or_else(|| candidates().next()).map(|(_, example)| *example)
}

fn describe(token: &Token) -> String {
    match token {
        Token::Name(text) | Token::Word(text) => format!("`{text}`"),
        Token::Key(key) => format!("`{}`", key.trim_start_matches("value ")),
        Token::Member(name) => format!("`.{name}`"),
        Token::Number(_) | Token::Decimal(_) => "this number".to_owned(),
        Token::Text(_) | Token::Invalid => "this text".to_owned(),
    }
}

/// What could have come instead, if that is short enough to help.
fn wanted(expected: &[&str]) -> Option<String> {
    const VALUE_STARTS: &[&str] = &[
        "name", "text", "number", "decimal", "true", "false", "empty", "this", "done", "_", "*", "(", "[", "-", "not",
        "value if", "random",
    ];
    const OPERATORS: &[&str] = &[
        "+",
        "-",
        "*",
        "/",
        "%",
        "<",
        "<=",
        ">",
        ">=",
        "member",
        "(",
        "and",
        "or",
        "where",
        "by",
        "in",
        "is",
        "of",
        "type",
        "as",
        "for",
        "#",
        "is possible",
        "is not possible",
    ];
    let wants_value = expected.contains(&"decimal");
    let implied = if wants_value {
        VALUE_STARTS
    } else if expected.contains(&"+") {
        OPERATORS
    } else {
        &[]
    };
    let words = expected.iter().filter(|token| !implied.contains(token)).map(|token| match *token {
        "name" => "a Name".to_owned(),
        "text" => "\"text\"".to_owned(),
        "number" => "a number".to_owned(),
        "member" => "`.Name`".to_owned(),
        key => format!("`{}`", key.trim_start_matches("value ")),
    });
    let choices: Vec<String> = wants_value.then(|| "a value".to_owned()).into_iter().chain(words).collect();
    (1..=8).contains(&choices.len()).then(|| format!("expected {}", list(choices, "or")))
}

pub fn lower_case_property(sentence: &Sentence) -> Option<Diagnostic> {
    let SentenceKind::Property(property) = &sentence.kind else { return None };
    let name = Some(&property.name).filter(|name| name.text.starts_with(char::is_lowercase))?;
    Some(
        Diagnostic::error(ErrorCode::WrongCase, name.span, format!("`{}` is in the wrong case", name.text))
            .help(Help::name_case(&capitalised(&name.text))),
    )
}

pub fn missing_stop(words: &[Lexeme], span: Span) -> Diagnostic {
    let last = words.last().map_or(span, |last| last.span);
    let found = Diagnostic::error(ErrorCode::Syntax, last, "this sentence has no full stop").help("end it with `.`");
    Diagnostic { fix: Some(Box::new(Fix::Append("."))), ..found }
}

impl SentenceKind {
    pub(super) fn needs_block(&self) -> bool {
        use SentenceKind::*;
        matches!(self, When(_) | During(_) | Named(_) | Anywhere | Trigger { .. } | Scenario(_) | Panel { .. })
            || matches!(self, If(_) | Else(_) | While(_) | Repeat(_) | For { .. } | Offer { .. } | AddRule { .. })
            || matches!(self, CardOption { .. } | Cost | OnTheStack | Check { .. } | Continuous { .. } | InLayer(_))
            || matches!(self, Function { .. } | Watch(_) | Gains(_) | Bot(_) | Section { .. })
            || matches!(self, Vocabulary(own) if matches!(**own, super::ast::Vocabulary::Phrase(_)))
    }
}

/// A header with nothing under it, or lines under a sentence that is no header.
pub fn misplaced_block(sentence: &Sentence) -> Option<Diagnostic> {
    use SentenceKind::*;
    let error =
        |message: &str, help: &str| Some(Diagnostic::error(ErrorCode::Syntax, sentence.span, message).help(help));
    match &sentence.kind {
        kind if kind.needs_block() && sentence.children().is_empty() => error(
            "nothing follows this header",
            "indent the lines that belong to it, or put one sentence after `:` or `then`",
        ),
        kind if kind.needs_block() || sentence.block.is_none() => None,
        Operation(_) | Field(_) | Braces | Broken(_) => None,
        Vocabulary(own) if matches!(**own, super::ast::Vocabulary::Sort { .. }) => None,
        Bare(_) => error("this sentence takes no block", &format!("end it with a full stop; {OPERATION_WITH_BODY}")),
        _ => error("this sentence takes no block", "end it with a full stop, and line the next sentence up with it"),
    }
}
