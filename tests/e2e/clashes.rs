//! Two bundles that use one name are both named, and each piece of the advice settles it.

use cardlaw::{Diagnostic, ErrorCode, Game, Options, Severity, Sources};

const BASE: &str = r#"import std.plays.
import std.turns.
define property Card.Size (Number) is 1.
define function Bonus(N (Number)) (Number): return N.
define operation Rest(Originator (Player)): Originator.Score += Bonus(1).
define phases Start, Main until P1.Score > 3, End.
Rest(_) is allowed.
Card:
    Name: Ox
"#;

/// What `check` says of a game that imports `a.law` and then `b.law`, each of which imports a shared base.
fn check(a: &str, b: &str, game: &str) -> Vec<Diagnostic> {
    let sources = Sources::default()
        .text("base.law", BASE)
        .text("a.law", &format!("import \"base.law\".\n{a}\n"))
        .text("b.law", &format!("import \"base.law\".\n{b}\n"))
        .text("game.law", &format!("import \"a.law\".\nimport \"b.law\".\n{game}\n"));
    Game::check(vec![Game::from_memory(&sources, "game.law", &Options::default())]).unwrap()
}

/// Gives its help.
fn assert_clash(found: &[Diagnostic], severity: Severity) -> String {
    let clash = found.iter().find(|own| own.code == ErrorCode::NameClash).unwrap_or_else(|| panic!("{found:#?}"));
    let text = clash.to_string();
    assert!(clash.severity == severity && clash.message.starts_with("`a.law` and `b.law` both"), "{text}");
    assert!(text.contains("a.law:") && text.contains("b.law:"), "{text}");
    clash.help.clone().unwrap()
}

fn assert_settled(found: &[Diagnostic]) {
    let left = found.iter().find(|own| own.severity == Severity::Error || own.code == ErrorCode::NameClash);
    assert!(left.is_none(), "{}", left.unwrap());
}

#[test]
fn a_name_that_two_bundles_define_is_an_error_whose_advice_works() {
    // Each is a definition and a use of it. `Same` is the name that clashes.
    let cases = [
        ("define zone Same.", "after Rest(_) then shuffle Same."),
        ("define property Player.Same (Number) = 0.", "after Rest(_) then P1.Same += 1."),
        ("define property Player.Same (Number) is 2.", "after Rest(_) then P1.Score += P1.Same."),
        ("define operation Same(Originator (Player)).", "Same(_) is allowed."),
        ("define state Same.", "define transition Main to Same when P2.Score > 9."),
        ("define group Same { Main }", "during Same: Pass(_) is allowed."),
        ("define tag Same { Up, Down }", "after Rest(_) then for Each in Same: P1.Score += 1."),
        ("define option Same (Number) = 1.", "after Rest(_) then P1.Score += Same."),
        ("define relation Same(A (Player)).", "Same(A) if A.Score > 1."),
        ("define function Same(N (Number)) (Number): return N.", "after Rest(_) then P1.Score += Same(1)."),
        ("Card:\n    Name: Same", "Play(_, \"Same\") is allowed."),
        ("ItemDefinition:\n    Name: \"Same\"", ""),
        ("define sort Same.", ""),
        ("define pronoun Same.", ""),
    ];
    for (definition, usage) in cases {
        let both = format!("{definition}\n{usage}");
        let help = assert_clash(&check(&both, &both, ""), Severity::Error);
        assert!(help.contains("rename this one"), "{help}");
        assert_settled(&check(&both, &both.replace("Same", "Other"), ""));
        if help.contains("delete this") {
            assert_settled(&check(&both, usage, ""));
        }
        if help.contains("import its file here") {
            assert_settled(&check(
                &both,
                &format!("import \"a.law\".\n{}", both.replacen("define", "redefine", 1)),
                "",
            ));
        }
    }

    let unlike = [
        (
            r#"define operation A(Originator (Player)) written "same up"."#,
            r#"define operation B(Originator (Player)) written "same up"."#,
        ),
        ("define function Same(N (Number)) (Number): return N.", "define operation Same(Originator (Player))."),
        ("define property State.Same (Number) = 0.", "define property State.Same (Boolean) = true."),
        ("define tag Same { Up }", "ItemDefinition:\n    Name: \"Same\""),
        ("define zone Same for each Player.", "define property Player.Same (Number) = 0."),
    ];
    for (a, b) in unlike {
        assert!(!assert_clash(&check(a, b, ""), Severity::Error).contains("delete"));
        assert_settled(&check(a, &b.replace("Same", "Other").replace("same", "other"), ""));
    }
    assert_clash(&check("define layers { Wet }", "define layers { Dry }", ""), Severity::Error);
    assert_settled(&check("define layers { Wet, Dry }", "", ""));
}

#[test]
fn what_one_bundle_silently_takes_from_another_is_a_warning_whose_advice_works() {
    let cases = [
        "define bot \"Keen\": prefer Rest(_).",
        "define evaluation as Player.Score.",
        "define winners as Players where Player.Score > 1.",
        "define layout Hand as a row.",
        "redefine property Card.Size (Number) is 2.",
        "redefine function Bonus(N (Number)) (Number): return 2.",
        "redefine operation Rest(Originator (Player)): Originator.Score += 2.",
        "Card:\n    Name: Ox\n    Description: \"Strong.\"",
        "import std.english.\nredefine pronoun InPlay = *.Hand.",
    ];
    for sentence in cases {
        assert_clash(&check(sentence, sentence, ""), Severity::Warning);
        assert_settled(&check(sentence, sentence, sentence));
        assert_settled(&check(sentence, &format!("import \"a.law\".\n{sentence}"), ""));
    }

    let phase = "define phases Main until P2.Score > 9, Night, End.";
    assert_clash(&check(phase, phase, ""), Severity::Warning);
    assert_settled(&check(phase, &phase.replace("Night", "Dusk"), ""));
    assert_settled(&check(phase, &format!("import \"a.law\".\n{phase}"), ""));
}

#[test]
fn two_rules_of_one_name_are_a_warning_only_where_a_sentence_names_them() {
    let rule = "rule \"Limit\": when P2.Score > 2 then Rest(_) is not allowed.";
    assert_settled(&check(rule, rule, ""));
    let (removal, exemption) = ("remove rule named \"Limit\".", "Rest(P1) is exempt from \"Limit\".");
    for sentence in [removal, exemption, &format!("after Rest(_) then {removal}")] {
        assert_clash(&check(rule, rule, sentence), Severity::Warning);
        assert_settled(&check(rule, &rule.replace("Limit", "Cap"), sentence));
    }

    // A bundle's own exemption reaches the rule of a file that it has never heard of, unless that took its rule's place.
    let exempting = format!("{rule}\n{exemption}");
    assert_clash(&check(&exempting, rule, ""), Severity::Warning);
    assert!(check(&exempting, "", rule).iter().any(|own| own.message.contains("`game.law` both have a rule")));
    assert_settled(&check(&exempting, "", &format!("{removal}\n{rule}")));

    let is_idle = |found: Vec<Diagnostic>| found.iter().any(|own| own.message.starts_with("this removes nothing"));
    assert!(is_idle(check(removal, rule, "")));
    assert!(!is_idle(check(&format!("import \"b.law\".\n{removal}"), rule, "")));
}

#[test]
fn two_phrases_with_the_same_words_are_both_shown() {
    let phrase =
        |points: u8| format!("import std.english.\ndefine phrase \"cheer(s)\" as Effect: Owner.Score += {points}.");
    let game = "cards do what they say.\nCard:\n    Name: Song\n    Description: \"Cheer.\"\n";
    let found = check(&phrase(1), &phrase(2), game);
    assert!(found[0].help.as_ref().unwrap().contains("at a.law:3 and b.law:3"), "{}", found[0]);

    let chosen = phrase(2).replace("define", "redefine");
    assert_settled(&check(&phrase(1), &phrase(2), &format!("{game}{chosen}")));
    let theirs = format!("{}\n{chosen}", phrase(1));
    assert_clash(&check(&theirs, &chosen, game), Severity::Warning);
    assert_settled(&check(&theirs, &chosen, &format!("{game}{chosen}")));
}

#[test]
fn a_name_that_would_change_what_another_bundle_means_is_a_warning() {
    let kinds = ["define zone Same.", "define option Same (Number) = 1.", "define tag Same { Up }"];
    for (a, b) in [(0, 1), (1, 2), (2, 0)].map(|(a, b)| (kinds[a], kinds[b])) {
        assert_clash(&check(a, b, ""), Severity::Warning);
        assert_settled(&check(a, &b.replace("Same", "Other"), ""));
    }

    let check = |a: &str, b: &str| {
        let sources = Sources::default()
            .text("base.law", BASE)
            .text("a/a.law", &format!("import \"../base.law\".\n{a}\n"))
            .text("b/b.law", b)
            .text("game.law", "import \"a/a.law\".\nimport \"b/b.law\".");
        Game::check(vec![Game::from_memory(&sources, "game.law", &Options::default())]).unwrap()
    };
    let (trigger, zone) = ("after Move(_, _, _, _, Same) then P1.Score += Same.Count.", "define zone Same.");
    let found = check(trigger, zone);
    assert!(found.iter().any(|own| own.message.starts_with("`a/a.law` and `b/b.law` both use the name")), "{found:#?}");
    assert_settled(&check(&trigger.replace("Same", "Other"), zone));
    assert_settled(&check(&format!("import \"../b/b.law\".\n{trigger}"), zone));
}
