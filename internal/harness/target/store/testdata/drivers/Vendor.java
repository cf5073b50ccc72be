// Handles each event with one JDBC driver and its default settings: Vendor.java DRIVER URL EVENT...
import java.net.URI;
import java.sql.DriverManager;

class Vendor {
  public static void main(String[] args) throws Exception {
    var login = new URI(args[1]).getUserInfo().split(":", 2);
    var url = "jdbc:" + args[0] + "://" + args[1].substring(args[1].indexOf('@') + 1);
    try (var db = DriverManager.getConnection(url, login[0], login[1])) {
      db.setAutoCommit(false);
      for (int i = 2; i < args.length; i++) {
        try (var insert = db.prepareStatement("INSERT INTO seen VALUES (?, ?, ?)");
            var update = db.prepareStatement("UPDATE seen SET amount = amount + 1")) {
          insert.setString(1, args[i]);
          insert.setInt(2, 5 - i);
          insert.setString(3, i % 2 == 1 ? "it's \\" : null);
          insert.executeUpdate();
          if (update.executeUpdate() != i - 1) {
            throw new AssertionError("a row is missing");
          }
        }
        db.commit();
      }
    }
  }
}
