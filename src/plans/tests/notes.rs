//! The ways in which agents write a security review.

use crate::plans::read::notes::unresolved_findings;

#[test]
fn a_critical_finding_is_unresolved_until_the_review_says_otherwise() {
    let reviews = [
        "Unresolved critical finding: raw input",
        "# Review\n\nNo high findings.\n\n- **Unresolved critical finding:** raw input",
        "## Open critical findings\n\n- raw input",
        "One critical finding remains: raw input",
        "An open critical finding, not yet fixed: raw input",
        "An old token leak was fixed.\n\nUnresolved critical finding: raw input",
        "| Id | Severity | Finding |\n|---|---|---|\n| S1 | Critical | raw input |\n| S2 | Low | a typo |",
        "## Critical\n\n- raw input",
        "- [CRITICAL] raw input",
        "### 🚨 Critical: raw input",
    ];
    for review in reviews {
        let found = unresolved_findings(review);
        assert!(found.len() == 1 && found[0].1.contains("raw input"), "{review}\n{found:?}");
    }
}

#[test]
fn a_clean_review_has_none_though_it_names_them() {
    let reviews = [
        "No unresolved critical findings.",
        "The plan closes with **zero** open critical findings.",
        "There are no high or critical issues.",
        "Unresolved critical findings: 0",
        "**Unresolved critical findings:** none",
        "## Unresolved critical findings\n\nNone.",
        "## Critical\n\nNo issues were found.\n\n## Low\n\n- a typo",
        "## Unresolved critical findings\n\n## Low\n\n- a typo",
        "| Severity | Count |\n|---|---|\n| Critical | 0 |",
        "| Critical | High |\n|---|---|\n| 0 | 1 |",
        "- Critical: raw input, fixed in 9f3c2ab",
        "- Critical: raw input\n\nThe maintainer explicitly accepted this.",
        "Critical paths such as login were read line by line.",
        "```\nUnresolved critical finding: an example\n```",
    ];
    for review in reviews {
        assert_eq!(unresolved_findings(review), [], "{review}");
    }
}
