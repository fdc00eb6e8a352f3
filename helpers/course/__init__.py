"""What runs the course: its command, the doctor, learners' copies, the export and the exercises."""
