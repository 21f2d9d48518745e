//! A reader of Stata code that finds the slips which Stata itself would pass over in silence.

use std::collections::BTreeSet;

/// A program, or the lines of a file that lie outside any.
#[derive(Default)]
pub struct Program {
    pub name: String,
    /// Its commands, without comments and with continued lines joined.
    pub commands: Vec<String>,
}

fn is_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The name at the start of some text.
pub fn leading_name(text: &str) -> &str {
    &text[..text.find(|letter| !is_letter(letter)).unwrap_or(text.len())]
}

/// The name that follows each occurrence of some text which does not continue a word.
pub fn names_after<'a>(text: &'a str, start: &'a str) -> impl Iterator<Item = &'a str> {
    let is_whole =
        move |at: &usize| !(start.starts_with(is_letter) && text[..*at].ends_with(is_letter));
    let places = text.match_indices(start).map(|(at, _)| at).filter(is_whole);
    places.map(|at| leading_name(&text[at + start.len()..])).filter(|name| !name.is_empty())
}

/// The programs of a file. The first holds what is outside them.
pub fn programs(text: &str) -> Vec<Program> {
    let (mut programs, mut current) = (vec![Program::default()], 0);
    for line in text.replace(" ///\n", " ").lines() {
        let command = line.split_whitespace().collect::<Vec<_>>().join(" ");
        match command.strip_prefix("program ").filter(|_| !command.contains(", plugin")) {
            _ if command.is_empty() || command.starts_with('*') => {}
            Some(name) => {
                current = programs.len();
                programs.push(Program { name: leading_name(name).into(), commands: Vec::new() });
            }
            None if command == "end" => current = 0,
            None => programs[current].commands.push(command),
        }
    }
    programs
}

/// The locals of a `syntax` command: those of its options, and then the others.
pub fn syntax_locals(command: &str) -> [Vec<String>; 2] {
    let (before, options) = command.split_once(',').unwrap_or((command, ""));
    let mut depth = 0;
    let outside = options.chars().filter(|letter| {
        depth += i32::from(*letter == '(') - i32::from(*letter == ')');
        depth == 0 && !"[])".contains(*letter)
    });
    let local = |option: &str| match option
        .strip_prefix("no")
        .filter(|rest| rest.starts_with(char::is_uppercase))
    {
        _ if option == "*" => "options".into(),
        rest => rest.unwrap_or(option).to_lowercase(),
    };
    let parts = [
        ("varlist", "varlist"),
        ("newvarname", "varlist typlist"),
        ("[if]", "if"),
        ("[in]", "in"),
        ("weight", "weight exp"),
    ];
    let parts = parts
        .into_iter()
        .filter(|(part, _)| before.contains(part))
        .flat_map(|(_, names)| names.split(' '));
    [
        outside.collect::<String>().split_whitespace().map(local).collect(),
        parts.chain(names_after(before, "name=")).map(Into::into).collect(),
    ]
}

impl Program {
    /// The locals that its commands define.
    pub fn defined(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::from(["0".to_owned()]);
        for command in &self.commands {
            let words: Vec<_> = command.split(' ').collect();
            let until_colon = words[1..].iter().take_while(|word| **word != ":");
            match words[0] {
                "local" | "foreach" | "forvalues" | "marksample" | "_get_diopts" => {
                    names.extend([leading_name(words[1]).into()])
                }
                "args" | "tempvar" | "tempname" | "gettoken" | "unab" | "tsunab" | "_b_pclass" => {
                    names.extend(until_colon.map(|word| word.to_string()));
                }
                "syntax" => names.extend(syntax_locals(command).concat()),
                _ => {}
            }
        }
        names
    }

    /// The locals that its commands read. One whose name is itself built from a macro is left out.
    pub fn used(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        for command in &self.commands {
            let expanded = command
                .split('`')
                .skip(1)
                .filter(|rest| rest[leading_name(rest).len()..].starts_with('\''));
            let named = ["of local ", "subinstr local ", "copy local "]
                .into_iter()
                .flat_map(|start| names_after(command, start));
            let parsed = names_after(command, " : ").filter(|_| command.starts_with("gettoken"));
            let listed = command
                .split("`: list ")
                .skip(1)
                .flat_map(|rest| rest.split('\'').take(1))
                .flat_map(|rest| rest.split(" in "));
            names.extend(
                expanded
                    .map(leading_name)
                    .chain(named)
                    .chain(parsed)
                    .chain(listed)
                    .map(String::from),
            );
        }
        names.remove("");
        names
    }
}

/// A command without its strings, unless its quotes or its macros do not close.
fn outside_strings(command: &str) -> Option<String> {
    let (mut rest, mut open, mut outside) = (command, Vec::new(), String::new());
    while let Some(letter) = rest.chars().next() {
        let mut len = letter.len_utf8();
        match (letter, open.last()) {
            ('`', _) if rest.starts_with("`\"") => {
                len = 2;
                open.push('c');
            }
            ('"', Some('c')) if rest.starts_with("\"'") => {
                len = 2;
                open.pop();
            }
            ('"', Some('c')) => {}
            ('"', Some('"')) | ('\'', Some('`')) => drop(open.pop()),
            ('"' | '`', _) => open.push(letter),
            ('\'', None) => return None,
            (_, None) => outside.push(letter),
            _ => {}
        }
        rest = &rest[len..];
    }
    open.is_empty().then_some(outside)
}

/// What is wrong with a file. `given` are the locals that something else sets.
pub fn faults(text: &str, given: &[&str]) -> Vec<String> {
    let mut faults = Vec::new();
    let mut check = |holds: bool, fault: String| faults.extend((!holds).then_some(fault));
    check(text.ends_with('\n'), "no final newline".into());
    let count = |start: &str| {
        text.lines().filter(|line| line.starts_with(start) && !line.contains(", plugin")).count()
    };
    check(count("program ") == count("end"), "a program lacks its end".into());
    let programs = programs(text);
    for program in &programs {
        let (name, mut depth) = (&program.name, 0);
        for command in &program.commands {
            let Some(bare) = outside_strings(command) else {
                check(false, format!("{name}: a quote or a macro is open in: {command}"));
                continue;
            };
            let count = |letter| bare.matches(letter).count();
            check(
                count('(') == count(')') && count('[') == count(']'),
                format!("{name}: brackets in: {command}"),
            );
            check(
                !bare.contains("//") && !bare.contains("/*"),
                format!("{name}: a comment within: {command}"),
            );
            check(
                count('{') == usize::from(bare.ends_with(" {")),
                format!("{name}: {{ must end: {command}"),
            );
            check(
                count('}') == usize::from(bare == "}"),
                format!("{name}: }} must stand alone: {command}"),
            );
            depth += count('{') as i32 - count('}') as i32;
            check(depth >= 0, format!("{name}: a brace closes nothing"));
            let called = leading_name(command);
            let exists = !called.starts_with(char::is_uppercase)
                || programs.iter().any(|own| own.name == called);
            check(exists, format!("{name}: there is no program {called}"));
            for result in names_after(command, "`s(") {
                let is_official = ["lhs", "exog", "endog", "inst", "zero", "varlist", "typlist"]
                    .contains(&result);
                check(
                    is_official || text.contains(&format!("sreturn local {result} ")),
                    format!("{name}: s({result}) is never set"),
                );
            }
        }
        check(depth == 0, format!("{name}: a brace is open"));
        let (defined, used) = (program.defined(), program.used());
        for local in used.difference(&defined) {
            check(given.contains(&&**local), format!("{name}: `{local}' is never set"));
        }
        // mills prints no iteration log and no st settings, so these two ask for what it does.
        for command in program.commands.iter().filter(|command| command.starts_with("syntax ")) {
            let [options, _] = syntax_locals(command);
            for option in &options {
                check(
                    used.contains(option) || ["log", "show"].contains(&&**option),
                    format!("{name}: option {option} is ignored"),
                );
                check(
                    options.iter().filter(|own| *own == option).count() == 1,
                    format!("{name}: two options fill `{option}'"),
                );
            }
        }
    }
    faults
}

#[test]
fn each_kind_of_slip_is_found() {
    for (body, fault) in [
        ("local name 1\ndisplay `nmae'", "`nmae' is never set"),
        ("foreach k of local lost {\n}", "`lost' is never set"),
        ("syntax [, noCONstant]\ndisplay \"`noconstant' `constant'\"", "`noconstant' is never set"),
        ("syntax [, Level(cilevel)]", "option level is ignored"),
        ("if 1 { exit\n}", "{ must end"),
        ("if 1 {\n} else", "} must stand alone"),
        ("if 1 {", "a brace is open"),
        ("display \"`0'", "is open in"),
        ("display `0", "is open in"),
        ("display 1///\n+ 1", "a comment within"),
        ("display (1", "brackets"),
        ("Helper", "no program Helper"),
        ("display \"`s(lost)'\"", "s(lost) is never set"),
    ] {
        let faults = faults(&format!("program own\n{body}\nend\n"), &[]);
        assert!(faults.len() == 1 && faults[0].contains(fault), "{body}: {faults:?}");
    }
    assert_eq!(faults("program own\nend", &[]), ["no final newline"]);
}
