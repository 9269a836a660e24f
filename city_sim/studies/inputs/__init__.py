"""What a study is asked: its file, factors, designs and goals."""
