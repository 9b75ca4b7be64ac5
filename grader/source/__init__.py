"""What is learnt by reading code: its syntax, its style and beginners' slips."""
