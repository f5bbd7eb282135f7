"""Everything that a person looks at. Modules choose and place; templates hold all the markup."""
