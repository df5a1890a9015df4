//! Lessons that carry from plan to plan.
