# The foothill command.
