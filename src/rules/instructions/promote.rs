//! The former name of [`super::Instructions`], until its users have moved.

pub type RuleFiles = super::survey::Instructions;
